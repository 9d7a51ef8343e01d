# Fails if a file in lib/ includes a header from a folder that comes later in `layers`, or if the
# numerical folders include anything about events.
BEGIN {
    count = split(layers, names)
    for (i = 1; i <= count; i++)
        depth[names[i]] = i
}

function refuse(why) {
    print FILENAME ":" FNR ": " why
    failed = 1
}

FNR == 1 {
    split(FILENAME, path, "/")
    own = path[2]
    if (!(own in depth))
        refuse("lib/" own " is not among the layers")
}

/^#include ".*\// {
    split($2, path, /["\/]/)
    used = path[2]
    later = used in depth && own in depth && depth[used] > depth[own]
    if (later || used ~ /^(common|\.\.)$/ || (own ~ /^(kernel|nn)$/ && used == "data"))
        refuse("lib/" own " may not include " $2)
}

END { exit failed }
