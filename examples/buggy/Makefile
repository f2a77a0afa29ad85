KCC ?= kcc

# The program exits with 1, since the check finds its faults.
run: transpose
	-./transpose

transpose: transpose.cu
	"$(KCC)" --check transpose.cu -o $@

clean:
	rm -f transpose

.PHONY: run clean
