# Where libcsv is not packaged, LIBCSV names the folder of its unpacked source.
ifdef LIBCSV

override CPPFLAGS += -isystem $(LIBCSV)
override LDFLAGS += -L$(BUILD)/libcsv
$(LIBRARY): | $(BUILD)/libcsv/libcsv.a

$(BUILD)/libcsv/libcsv.a: $(LIBCSV)/libcsv.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $(@D)/libcsv.o $<
	@$(AR) rcs $@ $(@D)/libcsv.o

endif
