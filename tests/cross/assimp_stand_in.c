// Stands in for Assimp. It crashes on a file that starts with C, and otherwise gives a point for
// each byte.
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <assimp/version.h>

#include <stdlib.h>

unsigned aiGetVersionMajor(void) {
    return 5;
}

unsigned aiGetVersionMinor(void) {
    return 2;
}

const char *aiGetErrorString(void) {
    return "std::bad_alloc";
}

struct aiPropertyStore *aiCreatePropertyStore(void) {
    return NULL;
}

void aiSetImportPropertyInteger(struct aiPropertyStore *store, const char *name, int value) {
    (void)store, (void)name, (void)value;
}

const struct aiScene *aiImportFileExWithProperties(const char *name, unsigned steps,
                                                   struct aiFileIO *files,
                                                   const struct aiPropertyStore *store) {
    (void)steps, (void)store;
    static struct aiMesh mesh, *meshes[] = {&mesh};
    static unsigned first_mesh;
    static struct aiNode root = {
        .mTransformation = {.a1 = 1, .b2 = 1, .c3 = 1}, .mNumMeshes = 1, .mMeshes = &first_mesh};
    static const struct aiScene scene = {.mRootNode = &root, .mNumMeshes = 1, .mMeshes = meshes};

    struct aiFile *file = files->OpenProc(files, name, "rb");
    char order = 0;
    file->ReadProc(file, &order, 1, 1);
    if (order == 'C')
        __builtin_trap();
    mesh.mNumVertices = (unsigned)file->FileSizeProc(file);
    mesh.mVertices = calloc(mesh.mNumVertices, sizeof *mesh.mVertices);
    for (unsigned i = 0; mesh.mVertices && i < mesh.mNumVertices; i++)
        mesh.mVertices[i].x = (float)i;
    return mesh.mVertices ? &scene : NULL;
}
