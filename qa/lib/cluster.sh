# shellcheck shell=bash
# Made-up archives of a cluster, in the folder $CLUSTER. qa/tools/made_up_node.c says what they hold.

# node HOST ARCHIVE FROM TO [OPTION...]: with the jobs on stdin.
node() {
    mkdir -p "$CLUSTER/$1"
    "$BUILD/made_up_node" "$CLUSTER/$1/$2" "$1" "${@:3}"
}

# busy_cluster NODES: a day with 100 jobs for each node. Four run at a time, on 16 CPUs each, and every fifth has 4 nodes.
busy_cluster() {
    local i
    for ((i = 0; i < $1; i++)); do
        awk -v node=$i 'BEGIN {
            for (lane = 0; lane < 4; lane++) for (turn = 0; turn < 40; turn++) {
                id = 1 + turn + 40 * (lane + 4 * (turn % 2 ? node : node - node % 4))
                srand(id)
                print id, 1000 + id % 50, turn * 2160 + 7, turn * 2160 + 300 + int(1800 * rand()), 16 * lane, 16, rand(), 0.2 + 3 * rand(), rand()
            }
        }' | node "node$i" 20260101 0 86340 || return
    done
}
