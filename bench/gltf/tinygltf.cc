#include <tiny_gltf.h>

#include <cstdio>
#include <cstdlib>

static bool skip_image(tinygltf::Image *, int, std::string *, std::string *, int, int,
                       const unsigned char *, int, void *) {
    return true;
}

extern "C" void load_with_tinygltf(void *path) {
    std::string name = static_cast<const char *>(path), error, warning;
    tinygltf::TinyGLTF loader;
    tinygltf::Model model;
    loader.SetImageLoader(skip_image, nullptr);
    bool binary = name.back() == 'b';
    if (!(binary ? loader.LoadBinaryFromFile(&model, &error, &warning, name)
                 : loader.LoadASCIIFromFile(&model, &error, &warning, name))) {
        std::fprintf(stderr, "tinygltf: %s\n", error.c_str());
        std::exit(1);
    }
}
