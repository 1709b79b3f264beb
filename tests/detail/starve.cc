#include "starve.h"

#include <meshoptimizer.h>

#include <new>

void starve_meshopt(bool starved) {
    if (starved)
        meshopt_setAllocator([](size_t) -> void * { throw std::bad_alloc(); }, operator delete);
    else
        meshopt_setAllocator(operator new, operator delete);
}
