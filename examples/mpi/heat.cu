// Heat spreads through a plate. Each rank holds a strip of rows, and trades its edge rows with its neighbours.
// MPI is handed device pointers, as with a CUDA-aware MPI on GPUs. Any MPI will do here.
#include <mpi.h>

#include <cstdio>
#include <utility>
#include <vector>

constexpr int ROWS = 240, COLUMNS = 320, STEPS = 200, TILE = 16;

// A strip has `rows` rows of its own, between two rows of halo. The plate's border stays cold.
__global__ void warm_a_disc(float *strip, int rows, int first_row) {
    int column = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    int dx = column - COLUMNS / 2, dy = first_row + row - ROWS / 2 + 9;
    if (row < rows && dx * dx + dy * dy < 30 * 30) strip[(row + 1) * COLUMNS + column] = 100;
}

__global__ void spread(const float *from, float *to, int rows) {
    int column = blockIdx.x * TILE + threadIdx.x, row = blockIdx.y * TILE + threadIdx.y;
    if (row >= rows || column == 0 || column == COLUMNS - 1) return;
    int i = (row + 1) * COLUMNS + column;
    to[i] = 0.2f * (from[i] + from[i - 1] + from[i + 1] + from[i - COLUMNS] + from[i + COLUMNS]);
}

static void require(bool condition, const char *problem) {
    if (condition) return;
    std::fprintf(stderr, "heat: %s\n", problem);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

static void pass_row(const float *row, int receiver, float *halo, int sender) {
    MPI_Sendrecv(row, COLUMNS, MPI_FLOAT, receiver, 0, halo, COLUMNS, MPI_FLOAT, sender, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(argc == 2, "name the file to write the plate to");
    require(ROWS % ranks == 0, "the ranks must share the rows evenly");
    int rows = ROWS / ranks;
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    float *now, *next;
    for (float **strip : {&now, &next}) {
        check(cudaMalloc(strip, (rows + 2) * COLUMNS * sizeof(float)));
        check(cudaMemset(*strip, 0, (rows + 2) * COLUMNS * sizeof(float)));
    }
    dim3 grid(COLUMNS / TILE, (rows + TILE - 1) / TILE), block(TILE, TILE);
    warm_a_disc<<<grid, block>>>(now, rows, rank * rows);
    for (int step = 0; step < STEPS; step++) {
        check(cudaDeviceSynchronize());
        pass_row(now + COLUMNS, above, now + (rows + 1) * COLUMNS, below);
        pass_row(now + rows * COLUMNS, below, now, above);
        spread<<<grid, block>>>(now, next, rows);
        check(cudaGetLastError());
        std::swap(now, next);
    }
    check(cudaDeviceSynchronize());

    std::vector<float> plate(ROWS * COLUMNS);
    MPI_Gather(now + COLUMNS, rows * COLUMNS, MPI_FLOAT, plate.data(), rows * COLUMNS, MPI_FLOAT, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        float middle = plate[ROWS / 2 * COLUMNS + COLUMNS / 2];
        require(middle > 50 && middle < 100, "the middle should have cooled a little");
        std::printf("%d rank(s): the middle is at %.4f degrees\n", ranks, middle);
        std::FILE *file = std::fopen(argv[1], "wb");
        bool written = file && std::fwrite(plate.data(), sizeof(float), plate.size(), file) == plate.size();
        require(written && std::fclose(file) == 0, "cannot write the plate");
    }
    MPI_Finalize();
}
