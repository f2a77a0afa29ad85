# Builds each math library as an archive and as a shared object, in $(OUT)/lib.
# The Makefile at the top runs this one. With TARGET, it makes archives for another machine. It makes that machine's
# shared objects too if KCC is built for it, and EMULATOR is a command that runs such programs.

# Each library, with the version in the name of its shared object in CUDA 12.
SONAMES = cublas.so.12 cublasLt.so.12 cufft.so.11 curand.so.10 cusolver.so.11 cusparse.so.12

CARGO ?= cargo
OUT ?= $(abspath ../../target/libraries$(TARGET:%=-%))
KCC ?= kcc
TOOLS = $(if $(TARGET),$(subst -unknown,,$(TARGET))-)

NAMES = $(foreach soname,$(SONAMES),$(firstword $(subst ., ,$(soname))))
soname_of = $(filter $1.so.%,$(SONAMES))
BUILT = $(OUT)/cargo$(TARGET:%=/%)/release
FOR_CARGO = --locked --workspace --target-dir "$(OUT)/cargo" $(TARGET:%=--target %)

.PHONY: all files lint
.SECONDARY:
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all:
	$(CARGO) build --release $(FOR_CARGO)
	mkdir -p "$(OUT)/lib"
	$(MAKE) -s files

files: $(NAMES:%=$(OUT)/lib/lib%_static.a) $(if $(if $(TARGET),$(EMULATOR),native),$(NAMES:%=$(OUT)/lib/lib%.so))

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --release $(FOR_CARGO) -- -D warnings

# One object, whose only global symbols are the library's interface. So a program can link several
# libraries and the runtime, though each has a copy of Rust's standard library. The last step drops
# the undefined symbols that only discarded code referred to.
$(OUT)/%.o: $(BUILT)/libkcc_$$(shell echo $$* | tr A-Z a-z).a
	$(TOOLS)ld -r --strip-debug --force-group-allocation --whole-archive $< -o $@.whole
	$(TOOLS)objcopy -R .llvmbc -R .llvmcmd --wildcard --keep-global-symbol='$**' $@.whole
	$(TOOLS)ld -r --gc-sections --gc-keep-exported $@.whole -o $@
	$(TOOLS)objcopy --strip-unneeded --wildcard -K '$**' -K '_ZN*' -K '_R*' $@
	rm $@.whole

$(OUT)/lib/lib%_static.a: $(OUT)/%.o
	rm -f $@
	$(TOOLS)ar crsD $@ $<
	ln -sf $(@F) $(@D)/lib$*.a

# A shared object carries the runtime, as any library does that kcc links. Binaries that were linked
# with NVIDIA's library ask for symbols whose version is the file's name.
$(OUT)/lib/lib%.so: soname = lib$(call soname_of,$*)
$(OUT)/lib/lib%.so: $(OUT)/%.o $(wildcard $(KCC))
	echo '$(soname) { global: $**; local: *; };' > $(OUT)/$*.map
	rm -f $(@D)/$(soname)
	$(if $(TARGET),$(TOOLS)gcc,$(CC)) -shared -o $(@D)/$(soname) $< $$($(EMULATOR) "$(KCC)" --libs) \
	    -Wl,-soname,$(soname),--version-script=$(OUT)/$*.map,--gc-sections,-z,defs,-z,now
	ln -sf $(soname) $@
