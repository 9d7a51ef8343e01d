load common
load vectors

factorise() {
    cooc-mf --threads 1 "$@"
}

# error MATRIX STREAM: the mean gap between the cosines of that matrix's part of the vectors and
# those from a dense eigendecomposition.
error() {
    python3 - "$@" <<'END'
import sys, numpy as np, waymark
embedding, data = (section.fields for section in waymark.read(sys.argv[2]))
part = ["covisit", "distance", "category"].index(sys.argv[1])
first, width = embedding["widths"][:part].sum(), embedding["widths"][part]
got = embedding["items"].reshape(-1, embedding["dim"][0])[:, first : first + width]

train = data["split"] == 0
user = np.repeat(np.arange(len(data["actors"])), np.diff(data["actor_start"]))
visits = np.zeros((len(data["actors"]), len(got)))
visits[user[train], data["item"][train]] = 1
lat, lon, kind = np.radians(data["items.lat"]), np.radians(data["items.lon"]), data["items.category"]
half = np.sin((lat - lat[:, None]) / 2) ** 2
half += np.outer(np.cos(lat), np.cos(lat)) * np.sin((lon - lon[:, None]) / 2) ** 2
near = 2 * 6371.004 * np.arcsin(np.sqrt(half)) < 10
matrix = [visits.T @ visits, near, kind == kind[:, None]][part]

values, vectors = np.linalg.eigh(matrix.astype(float))
wanted = vectors[:, -width:] * np.sqrt(values[-width:].clip(0))
length = np.linalg.norm(wanted, axis=1, keepdims=True)
wanted = wanted * (length > 1e-4) / length.clip(1e-4)
print(f"{np.abs(got @ got.T - wanted @ wanted.T).mean():.9f}")
END
}

@test "each matrix's vectors match a dense eigendecomposition" {
    towns 240 | segment -q -o data.mp
    factorise --dim 18 data.mp >default.mp
    factorise --dim 13 --iterations 40 data.mp >long.mp
    [[ $(mpcat --field widths long.mp | xargs) == "widths 5 4 4" ]]
    for matrix in covisit distance category; do
        holds "$(error $matrix default.mp) < 0.002"
        holds "$(error $matrix long.mp) < 0.00002"
    done
}

@test "more dimensions than the matrices' rank lose nothing" {
    towns 120 | segment -q | factorise --dim 500 --matrices covisit >covisit.mp
    [[ $(mpcat --field dim covisit.mp) == $'dim\n120' ]]
    holds "$(error covisit covisit.mp) < 0.00002"
}

@test "snapping to cells barely moves the vectors" {
    towns 600 | segment -q | factorise --dim 12 --matrices distance --snap-over 0 >snapped.mp
    holds "$(error distance snapped.mp) < 0.005"
}

@test "a user's vector is the mean over own and friends' training visits" {
    printf '%s\n' user,venue,category,split u,a,x,train u,a,x,train u,b,y,train v,c,x,train \
        v,b,y,test w,b,y,train z,a,x,test >table.csv
    printf '%s\n' user,friend u,v >friends.csv
    segment -q --friends friends.csv table.csv | factorise --dim 2 --matrices category |
        mpcat --export actor-vectors |
        awk 'NR > 1 { printf "%s %.2f %.2f;", $1, $2, $3 }' >means
    [[ $(<means) == "u 0.67 0.33;v 0.67 0.33;w 0.00 1.00;z 0.00 0.00;" ]]
}

@test "a venue with no position or no training visit stays zero" {
    printf '%s\n' user,venue,lat,lon,split u,a,1,1,train u,b,1,1,train u,c,,,test |
        segment -q -o data.mp
    for snap in 0 100; do
        factorise --dim 2 --snap-over "$snap" data.mp | mpcat --export embedding |
            awk 'NR > 1 { printf "%s %.3f %.3f;", $1, $2 * $2, $3 * $3 }' >squares
        [[ $(<squares) == "a 1.000 1.000;b 1.000 1.000;c 0.000 0.000;" ]]
    done
}

@test "the default says what the table lacked, and an explicit request fails" {
    towns 120 | cut -d, -f1-3,7 | segment -q -o bare.mp
    factorise --dim 8 -o embed.mp bare.mp 2>notes
    grep "no coordinates" notes
    grep "no categories" notes
    [[ $(mpcat --field widths embed.mp | xargs) == "widths 8 0 0" ]]
    refuses 1 "needs coordinates" cooc-mf --matrices covisit,distance bare.mp
    towns 120 | segment -q -o data.mp
    refuses 2 "one for each matrix" cooc-mf --dim 2 data.mp
}

@test "the same seed and threads give the same bytes" {
    towns 1200 | segment -q -o data.mp
    factorise --dim 30 --threads 2 data.mp | cmp - <(factorise --dim 30 --threads 2 data.mp)
}

@test "shuffling the test venues changes no vector" {
    ignores_test_items embedding factorise --dim 12
    ignores_test_items actor-vectors factorise --dim 12
}
