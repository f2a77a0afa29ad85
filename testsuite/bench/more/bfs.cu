// unchecked: threads read the level of a vertex while others set it, which changes no result.
#include "bench.h"
#include "bfs.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int n = bench.size(500003, 700), threads = 256;
    Random random;
    vector<int> first_edge(1, 0), start(n, -1);
    for (int vertex = 0; vertex < n; vertex++) first_edge.push_back(first_edge.back() + 2 + random.below(8));
    vector<int> targets = random.integers(first_edge.back(), n), queue(1, 0);
    start[0] = 0;
    vector<int> wanted = start;
    bench.reference(1, [&] {
        for (size_t next = 0; next < queue.size(); next++)
            for (int vertex = queue[next], edge = first_edge[vertex]; edge < first_edge[vertex + 1]; edge++)
                if (wanted[targets[edge]] < 0) {
                    wanted[targets[edge]] = wanted[vertex] + 1;
                    queue.push_back(targets[edge]);
                }
    });

    Buffer<int> d_first_edge(first_edge), d_targets(targets), levels(start);
    return bench.measure(
        [&] { levels.write(start); },
        [&] {
            for (int level = 0; level < wanted[queue.back()]; level++)
                LAUNCH(bfs, blocks_for(n, threads), threads, d_first_edge, d_targets, levels, level, n);
        },
        [&] { return matches(levels, wanted); });
}
