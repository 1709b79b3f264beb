# A thin front for CMake. Each kind of build has a folder of its own under build/.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PREFIX ?= /usr/local
# A pattern that picks tests by name, for `make test ONLY=image`.
ONLY ?= .
# How long `make fuzz` runs each target.
FUZZ_SECONDS ?= 60

# Where compilers and libraries come from: `system`, or `conda` for conda-forge's.
release = build
ifndef PACKAGES
PACKAGES := $(shell scripts/packages.sh choose $(release))
endif
packages = scripts/packages.sh $(PACKAGES)
ifeq ($(PACKAGES),conda)
conda = $(CURDIR)/$(release)/conda
packages += '$(CURDIR)/$(release)'
export PATH := $(conda)/bin:$(PATH)
export CC = cc
export CXX = c++
export LSAN_OPTIONS = print_suppressions=0:suppressions="$(CURDIR)/tests/support/conda_leaks.txt"
export TSAN_OPTIONS = suppressions="$(CURDIR)/tests/support/conda_races.txt"
# The system's headers and libraries do not mix with conda-forge's.
libraries = -DCMAKE_FIND_ROOT_PATH='$(conda)' \
            $(foreach kind,INCLUDE LIBRARY PACKAGE,-DCMAKE_FIND_ROOT_PATH_MODE_$(kind)=ONLY)
endif

# $(call build,FOLDER,OPTIONS[,TARGET])
build = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(libraries) $(2) && \
        cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))
checked = -DBERTH_TESTS=ON -DBERTH_WERROR=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
clang = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
python = PYTHONPATH=tests/support python3 -B
unittests = $(if $(filter-out .,$(ONLY)),-k $(ONLY))
ctest = ctest --test-dir $(1) -j $(JOBS) --output-on-failure --no-tests=ignore -R '$(ONLY)'

.PHONY: all demo install deb lint format bench fuzz coverage clean
.PHONY: test test-oracles test-browser test-long test-soak test-large test-lowmem test-install test-cross
.PHONY: test-small test-newest test-clang test-release

all:
	@$(packages) build
	@$(call build,build,)

demo: all
	@$(packages) demo
	build/berth demo --out build/demo

install: all
	@$(call build,build,-DCMAKE_INSTALL_PREFIX='$(PREFIX)')
	cmake --install build

deb:
	@$(packages) build deb
	@$(call build,build,-DCMAKE_INSTALL_PREFIX=/usr -DBERTH_STATIC_DRACO=OFF,package)

test: all
	@$(packages) test
	@$(call build,build/asan,$(checked) -DBERTH_SANITIZE=address$(comma)undefined)
	$(call ctest,build/asan)
	@$(call build,build/tsan,$(checked) -DBERTH_SANITIZE=thread,threaded_tests)
	$(call ctest,build/tsan) -L threaded

# conda-forge's libraries and compiler as they are today, so nothing is kept from the last run.
test-newest:
	rm -rf build/newest
	@$(MAKE) --no-print-directory test-release release=build/newest PACKAGES=conda

test-clang:
	@$(packages) clang
	@LDFLAGS=-fuse-ld=lld $(MAKE) --no-print-directory test-release release=build/clang \
	  PACKAGES=system options='$(clang) -DCMAKE_LINKER=ld.lld -DBERTH_TEST_AREAS=package'

# For the two above: one build, without sanitizers, is both the product and its tests.
test-release:
	@$(packages) build test
	@$(call build,$(release),-DBERTH_TESTS=ON -DBERTH_WERROR=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo \
	  -DCMAKE_C_FLAGS_RELWITHDEBINFO=-O2 -DBERTH_RELEASE_FOLDER='$(CURDIR)/$(release)' $(options))
	$(call ctest,$(release))

# Ten million simulated steps, without threads and then some with them; and Assimp's sweeps in full.
test-long: test
	BERTH_STEPS=10000000 build/asan/tests/context.simulation
	BERTH_STEPS=500000 build/tsan/tests/context.workers_threaded
	BERTH_LARGE=1 build/asan/tests/assimp.sweeps

# Tours a scene and plays pictures for SOAK_MINUTES, and fails if memory or descriptors creep up.
SOAK_MINUTES ?= 20
test-soak:
	@$(packages) build test bench
	@$(call build,build,-DBERTH_BENCH=ON,soak)
	mkdir -p build/soak-data
	BERTH_BENCH_DATA=build/soak-data build/bench/soak $(SOAK_MINUTES)

# A 2 GiB city, and every real asset on Vulkan and OpenGL. It needs about 4 GiB of memory.
test-large: all
	@$(packages) test
	@$(call build,build/asan,$(checked) -DBERTH_SANITIZE=address$(comma)undefined)
	BERTH_LARGE=1 ctest --test-dir build/asan --verbose -R '^gpu\.'

# The tests of a full disk can cut gcov's own files short, of which it must not complain on stderr.
coverage: all
	@$(packages) test coverage
	@$(call build,build/coverage,$(checked) -DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic' \
	  -DCMAKE_CXX_FLAGS=--coverage)
	find build/coverage -name '*.gcda' -delete
	GCOV_ERROR_FILE=/dev/null $(call ctest,build/coverage)
	gcovr --gcov-ignore-parse-errors --filter src/ --print-summary --fail-under-line 90 build/coverage

test-lowmem: all
	@$(packages) lowmem
	$(python) tests/lowmem/run.py $(unittests)

test-install: deb
	@$(packages) test install
	$(python) tests/package/from_outside.py $(unittests)

# The game example, from a cooked pack, on a library without importers or decoders.
test-small: all
	@$(packages) test
	@$(call build,build/small,-DBERTH_SMALL=ON -DBERTH_WERROR=ON)
	BERTH_TOOL= BERTH_CORPUS= BERTH_SOURCE_DIR=. BERTH_RELEASE_TOOL='$(CURDIR)/build/berth' \
	  $(python) tests/package/small_runtime.py $(unittests)

test-browser: all
	@$(packages) test browser
	$(python) tests/browser/run.py $(unittests)

test-cross: all
	@$(packages) test cross
	$(python) tests/cross/run.py $(unittests)

test-oracles:
	@$(packages) build test
	@$(call build,build/asan,$(checked) -DBERTH_SANITIZE=address$(comma)undefined,usd_describe content_describe)
	npm install --silent --prefix build/oracles @gltf-transform/extensions@4.5.1 @gltf-transform/core@4.5.1 \
	  meshoptimizer@1.3.0 draco3dgltf@1.5.9 three@0.188.0
	node tests/content/oracle/compare.mjs build/asan/tests/content_describe ../shared/corpus build/oracles
	"$$(scripts/openusd.sh)" -B tests/usd/oracle/compare.py build/asan/tests/usd_describe

lint:
	@$(packages) build test bench lint
	@scripts/lint.sh

format:
	git ls-files -co --exclude-standard '*.c' '*.h' '*.cc' '*.hh' | xargs clang-format -i

bench:
	@$(packages) build test bench
	@$(call build,build,-DBERTH_BENCH=ON)
	bench/run.sh $(if $(filter-out .,$(ONLY)),$(ONLY))

fuzz:
	@$(packages) build test fuzz
	@$(call build,build/fuzz,$(checked) $(clang) -DBERTH_FUZZ=ON -DBERTH_TOOLS=OFF \
	  -DBERTH_SANITIZE=address$(comma)undefined$(comma)fuzzer-no-link,fuzzers sweep_tests)
	fuzz/run.sh build/fuzz $(FUZZ_SECONDS) '$(ONLY)'

clean:
	rm -rf build

comma := ,
