# Training times, from the logs of seqtrain's stages: logs/models/VARIANT.SEED.mp.log.
FNR == 1 {
    name = FILENAME
    gsub(/^logs\/models\/|\.[0-9]+\.mp\.log$/, "", name)
    if (!runs[name]++)
        order[++count] = name
}

/^seqtrain: .* epoch [0-9]+: [0-9.]+ s/ {
    sub(/.* epoch [0-9]+: /, "")
    epochs[name]++
    in_epochs[name] += $1
}

/^job: exit status/ { whole[name] += $(NF - 1) / 1000 }

END {
    print "name\truns\tseconds\tepochs\tseconds-an-epoch"
    for (i = 1; i <= count; i++) {
        name = order[i]
        printf "%s\t%d\t%.2f\t%.1f\t%.3f\n", name, runs[name], whole[name] / runs[name],
            epochs[name] / runs[name], epochs[name] ? in_epochs[name] / epochs[name] : 0
    }
}
