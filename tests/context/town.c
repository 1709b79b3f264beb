#include "town.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_meshes(FILE *json, const town *town) {
    fputs("\"meshes\":[", json);
    for (uint32_t m = 0; m < town->meshes; m++) {
        fprintf(
            json,
            "%s{\"name\":\"m%u\",\"primitives\":[{\"attributes\":{\"POSITION\":%u,\"TEXCOORD_0\":%u}",
            m ? "," : "", m, 2 * m, town->shared_uvs ? 1 : 2 * m + 1);
        if (town->textures)
            fprintf(json, ",\"material\":%u", m % town->textures);
        fputs("}]}", json);
    }
    fputs("],\"accessors\":[", json);
    for (uint32_t m = 0; m < town->meshes; m++)
        fprintf(json,
                "%s{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\",\"count\":%u,"
                "\"min\":[0,0,0],\"max\":[%g,%g,%g]},"
                "{\"bufferView\":1,\"componentType\":5126,\"type\":\"VEC2\",\"count\":%u}",
                m ? "," : "", town->vertices, town->unit, town->unit, town->unit, town->vertices);
    fprintf(
        json,
        "],\"bufferViews\":[{\"buffer\":0,\"byteLength\":%u},"
        "{\"buffer\":0,\"byteOffset\":%u,\"byteLength\":%u}],\"buffers\":[{\"byteLength\":%u}],",
        town->vertices * 12, town->vertices * 12, town->vertices * 8,
        town->vertices * TOWN_VERTEX_BYTES);
}

static void write_materials(FILE *json, const town *town) {
    fputs("\"materials\":[", json);
    for (uint32_t t = 0; t < town->textures; t++)
        fprintf(json, "%s{\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":%u}}}",
                t ? "," : "", t);
    fputs("],\"textures\":[", json);
    for (uint32_t t = 0; t < town->textures; t++)
        fprintf(json, "%s{\"source\":%u}", t ? "," : "", t);
    fputs("],\"images\":[", json);
    for (uint32_t t = 0; t < town->textures; t++) {
        if (town->images)
            fprintf(json, "%s{\"uri\":\"%s\"}", t ? "," : "", town->images[t]);
        else
            fprintf(json, "%s{\"uri\":\"t%u.png\"}", t ? "," : "", t);
    }
    fputs("],", json);
}

static void write_nodes(FILE *json, const town *town) {
    uint32_t blocks = town->side * town->side;
    fputs("\"nodes\":[", json);
    for (uint32_t b = 0; b < blocks; b++) {
        uint32_t column = b % town->side, row = b / town->side;
        fprintf(json, "%s{\"mesh\":%u,\"translation\":[%g,0,%g]}", b ? "," : "", b % town->meshes,
                (double)column * TOWN_SPACING * town->unit,
                (double)row * TOWN_SPACING * town->unit);
    }
    fputs("],\"scenes\":[{\"nodes\":[", json);
    for (uint32_t b = 0; b < blocks; b++)
        fprintf(json, "%s%u", b ? "," : "", b);
    fputs("]}]}", json);
}

static void write_vertices(FILE *glb, const town *town) {
    for (uint32_t i = 0; i < town->vertices * 3; i++) {
        float corner = (float)(i / 3 >> i % 3 & 1) * town->unit;
        fwrite(&corner, sizeof corner, 1, glb);
    }
    for (uint32_t i = 0; i < town->vertices * 2; i++) {
        float corner = (float)(i / 2 >> i % 2 & 1) * town->uv_span;
        fwrite(&corner, sizeof corner, 1, glb);
    }
}

uint8_t *town_write(town town, size_t *size) {
    town.meshes = town.meshes ? town.meshes : town.side * town.side;
    town.vertices = town.vertices ? town.vertices : 51;
    town.uv_span = town.uv_span > 0 ? town.uv_span : 1;
    town.unit = town.unit > 0 ? town.unit : 1;

    char *bytes;
    FILE *glb = open_memstream(&bytes, size);
    if (!glb)
        abort();
    uint32_t header[5] = {0x46546c67, 2, 0, 0, 0x4e4f534a};
    fwrite(header, sizeof header, 1, glb);
    fputs("{\"asset\":{\"version\":\"2.0\"},", glb);
    write_meshes(glb, &town);
    if (town.textures)
        write_materials(glb, &town);
    write_nodes(glb, &town);
    while (ftell(glb) % 4)
        fputc(' ', glb);
    header[3] = (uint32_t)((size_t)ftell(glb) - sizeof header);
    uint32_t chunk[2] = {town.vertices * TOWN_VERTEX_BYTES, 0x004e4942};
    fwrite(chunk, sizeof chunk, 1, glb);
    write_vertices(glb, &town);
    fclose(glb);
    header[2] = (uint32_t)*size;
    return memcpy(bytes, header, sizeof header);
}
