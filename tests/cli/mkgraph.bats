load common
load vectors

# edges OPTION...: the graph of the dataset on standard input, on one line.
edges() {
    mkgraph "$@" | mpcat --export graph | awk 'NR > 1 { print $1 ">" $2 ":" $3 }' | sort | xargs
}

checkins() {
    segment -q "$@" <<END
user,trip,venue,lat,lon,split
u,1,a,10,179.9995,train
u,1,c,89.9995,0,train
u,1,c,89.9995,0,train
u,1,a,10,179.9995,train
u,2,b,10,-179.9995,train
u,3,d,89.9995,180,test
u,3,e,,,test
END
}

# cascades HEADING OPTION...: the fourth column has that heading.
cascades() {
    segment -q "${@:2}" <<END
cascade,user,time,$1,split
m,a,1,,train
m,b,2,a,train
m,c,3,a,train
n,a,4,,train
n,b,5,a,train
o,c,6,,test
o,b,7,c,test
END
}

@test "spatial edges cross the date line and the pole, within the radius" {
    [[ $(checkins | edges --edges spatial) == "a>b:1 b>a:1 c>d:1 d>c:1" ]]
    [[ $(checkins | edges --edges spatial --radius 110m) == "a>b:1 b>a:1" ]]
}

@test "visit edges join steps of training trips alone, and the default is the union" {
    [[ $(checkins | edges --edges visit) == "a>c:1 c>a:1" ]]
    [[ $(checkins | edges) == "a>b:1 a>c:1 b>a:1 c>a:1 c>d:1 d>c:1" ]]
}

@test "each venue picks only its nearest neighbours" {
    printf '%s\n' user,venue,lat,lon u,a,1,1 u,b,1,1.0001 u,c,1,1.0003 | segment -q -o data.mp
    [[ $(edges --edges spatial --neighbours 1 <data.mp) == "a>b:1 b>a:1 b>c:1 c>b:1" ]]
}

@test "diffusion edges come from the parent, or else from the user before" {
    [[ $(cascades parent | edges) == "a>b:2 a>c:1" ]]
    [[ $(cascades remark | edges) == "a>b:2 b>c:1" ]]
}

@test "social edges run to the follower, and add to diffusion" {
    printf '%s\n' follower,followed b,a a,c >follows.csv
    cascades parent --follows follows.csv -o data.mp
    [[ $(edges --edges social <data.mp) == "a>b:1 c>a:1" ]]
    [[ $(edges <data.mp) == "a>b:3 a>c:1 c>a:1" ]]
}

@test "the default says what the table lacked, and an explicit request fails" {
    printf '%s\n' user,venue u,a u,b | segment -q --split none -o bare.mp
    mkgraph -o graph.mp bare.mp 2>notes
    grep "need coordinates" notes
    refuses 1 "need coordinates" mkgraph --edges spatial bare.mp
    refuses 1 "holds check-ins" mkgraph --edges diffusion bare.mp
    cascades parent -o cascades.mp
    refuses 1 "--follows" mkgraph --edges social cascades.mp
}

@test "-o writes the graph alone, and a pipe passes the dataset on" {
    checkins -o data.mp
    mkgraph -o graph.mp data.mp
    mkgraph <data.mp >piped.mp
    cat graph.mp data.mp | cmp - piped.mp
    refuses 1 "segment makes one" mkgraph graph.mp
    refuses 2 "is an input" mkgraph -o data.mp data.mp
    refuses 2 "with its unit" mkgraph --radius 500 data.mp
}

@test "the number of threads changes nothing" {
    towns 3000 | segment -q -o data.mp
    mkgraph --threads 1 data.mp | cmp - <(mkgraph --threads 3 data.mp)
}

@test "shuffling the test venues changes no edge" {
    ignores_test_items graph mkgraph
}
