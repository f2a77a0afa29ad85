# A stencil on several ranks, with CUDA-aware MPI. On Debian: apt-get install mpich libmpich-dev pkg-config

KCC ?= kcc
MPI ?= mpich
MPIEXEC ?= mpiexec.$(MPI)

heat: heat.cu
	$(KCC) -O2 $(shell pkg-config --cflags-only-I $(MPI)) $< $(shell pkg-config --libs-only-L --libs-only-l $(MPI)) -o $@

.PHONY: check clean
check: heat
	$(MPIEXEC) -n 1 ./heat one.bin
	$(MPIEXEC) -n 2 -bind-to core ./heat two.bin
	cmp one.bin two.bin && echo "two ranks give the same plate as one"

clean:
	rm -f heat one.bin two.bin
