// Usage: neighbour MIB SECONDS
// Takes that much memory, holds it that long, and gives it back, saying each step.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("neighbour takes");
    size_t size = strtoul(argv[1], NULL, 10) << 20;
    void *block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (block == MAP_FAILED)
        return 1;
    for (unsigned long held = 0; held < strtoul(argv[2], NULL, 10); held++) {
        printf("neighbour has held it for %lu s\n", held);
        sleep(1);
    }
    puts("neighbour gives back");
    return munmap(block, size) != 0;
}
