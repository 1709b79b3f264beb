# A thin front for CMake. Each kind of build has a folder of its own under build/.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PREFIX ?= /usr/local
# A pattern that picks tests by name, for `make test ONLY=image`.
ONLY ?= .
# How long `make fuzz` runs each target.
FUZZ_SECONDS ?= 60

# $(call build,FOLDER,OPTIONS[,TARGET])
build = cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) && \
        cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))
checked = -DBERTH_TESTS=ON -DBERTH_WERROR=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
clang = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
python = PYTHONPATH=tests/support python3 -B
unittests = $(if $(filter-out .,$(ONLY)),-k $(ONLY))
ctest = ctest --test-dir $(1) -j $(JOBS) --output-on-failure --no-tests=ignore -R '$(ONLY)'

.PHONY: all demo install deb lint format bench fuzz coverage clean
.PHONY: test test-oracles test-browser test-long test-soak test-large test-lowmem test-install test-cross

all:
	@scripts/packages.sh build
	@$(call build,build,)

demo: all
	build/berth demo --out build/demo

install: all
	@$(call build,build,-DCMAKE_INSTALL_PREFIX='$(PREFIX)')
	cmake --install build

deb:
	@scripts/packages.sh build deb
	@$(call build,build,-DCMAKE_INSTALL_PREFIX=/usr,package)

test: all
	@scripts/packages.sh test
	@$(call build,build/asan,$(checked) -DBERTH_SANITIZE=address$(comma)undefined)
	$(call ctest,build/asan)
	@$(call build,build/tsan,$(checked) -DBERTH_SANITIZE=thread,threaded_tests)
	$(call ctest,build/tsan) -L threaded

# Ten million simulated steps, without threads and then some with them; and Assimp's sweeps in full.
test-long: test
	BERTH_STEPS=10000000 build/asan/tests/context.simulation
	BERTH_STEPS=500000 build/tsan/tests/context.workers_threaded
	BERTH_LARGE=1 build/asan/tests/assimp.sweeps

# Tours a scene and plays pictures for SOAK_MINUTES, and fails if memory or descriptors creep up.
SOAK_MINUTES ?= 20
test-soak:
	@scripts/packages.sh build test bench
	@$(call build,build,-DBERTH_BENCH=ON,soak)
	mkdir -p build/soak-data
	BERTH_BENCH_DATA=build/soak-data build/bench/soak $(SOAK_MINUTES)

# A 2 GiB city, and every real asset on Vulkan and OpenGL. It needs about 4 GiB of memory.
test-large: all
	@scripts/packages.sh test
	@$(call build,build/asan,$(checked) -DBERTH_SANITIZE=address$(comma)undefined)
	BERTH_LARGE=1 ctest --test-dir build/asan --verbose -R '^gpu\.'

# The tests of a full disk can cut gcov's own files short, of which it must not complain on stderr.
coverage: all
	@scripts/packages.sh test coverage
	@$(call build,build/coverage,$(checked) -DCMAKE_C_FLAGS='--coverage -fprofile-update=atomic' \
	  -DCMAKE_CXX_FLAGS=--coverage)
	find build/coverage -name '*.gcda' -delete
	GCOV_ERROR_FILE=/dev/null $(call ctest,build/coverage)
	gcovr --gcov-ignore-parse-errors --filter src/ --print-summary --fail-under-line 90 build/coverage

test-lowmem: all
	@scripts/packages.sh lowmem
	$(python) tests/lowmem/run.py $(unittests)

test-install: deb
	@scripts/packages.sh test install
	$(python) tests/package/from_outside.py $(unittests)

test-browser: all
	@scripts/packages.sh test browser
	$(python) tests/browser/run.py $(unittests)

test-cross: all
	@scripts/packages.sh test cross
	$(python) tests/cross/run.py $(unittests)

test-oracles:
	@scripts/packages.sh build test
	@$(call build,build/asan,$(checked) -DBERTH_SANITIZE=address$(comma)undefined,usd_describe)
	"$$(scripts/openusd.sh)" -B tests/usd/oracle/compare.py build/asan/tests/usd_describe

lint:
	@scripts/packages.sh build test bench lint
	@scripts/lint.sh

format:
	git ls-files -co --exclude-standard '*.c' '*.h' '*.cc' '*.hh' | xargs clang-format -i

bench:
	@scripts/packages.sh build test bench
	@$(call build,build,-DBERTH_BENCH=ON)
	bench/run.sh $(if $(filter-out .,$(ONLY)),$(ONLY))

fuzz:
	@scripts/packages.sh build test fuzz
	@$(call build,build/fuzz,$(checked) $(clang) -DBERTH_FUZZ=ON -DBERTH_TOOLS=OFF \
	  -DBERTH_SANITIZE=address$(comma)undefined$(comma)fuzzer-no-link,fuzzers sweep_tests)
	fuzz/run.sh build/fuzz $(FUZZ_SECONDS) '$(ONLY)'

clean:
	rm -rf build

comma := ,
