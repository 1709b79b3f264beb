"""A glTF scene of upright, textured, unlit squares in a row, each with a mesh of its own."""

import json
import struct


def write_walls(test, images, count=None, padding_vertices=0, name="walls.gltf"):
    """Wall i spans x from i to i + 1 and y from 0 to 1, faces +Z, and shows image i (or wraps)."""
    count = count or len(images)
    vertices = 4 + padding_vertices
    corners = struct.pack("<20f", 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0)
    mesh = struct.pack("<6H", 0, 1, 2, 0, 2, 3) + corners + bytes(20 * padding_vertices)
    scene = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": list(range(count))}],
        "nodes": [{"mesh": i, "translation": [i, 0, 0]} for i in range(count)],
        "buffers": [{"uri": "walls.bin", "byteLength": count * len(mesh)}],
        "images": [{"uri": f"wall{i}.png"} for i in range(len(images))],
        "textures": [{"source": i} for i in range(len(images))],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": i}},
                       "extensions": {"KHR_materials_unlit": {}}} for i in range(len(images))],
        "meshes": [], "accessors": [], "bufferViews": [],
    }
    for i in range(count):
        scene["bufferViews"] += [
            {"buffer": 0, "byteOffset": i * len(mesh), "byteLength": 12},
            {"buffer": 0, "byteOffset": i * len(mesh) + 12, "byteLength": 20 * vertices,
             "byteStride": 20}]
        floats = {"bufferView": 2 * i + 1, "componentType": 5126, "count": vertices}
        scene["accessors"] += [
            {"bufferView": 2 * i, "componentType": 5123, "count": 6, "type": "SCALAR"},
            {**floats, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {**floats, "type": "VEC2", "byteOffset": 12}]
        scene["meshes"].append({"primitives": [{
            "indices": 3 * i, "attributes": {"POSITION": 3 * i + 1, "TEXCOORD_0": 3 * i + 2},
            "material": i % len(images)}]})
    for i, image in enumerate(images):
        test.write(f"wall{i}.png", image)
    test.write("walls.bin", mesh * count)
    return test.write(name, json.dumps(scene))
