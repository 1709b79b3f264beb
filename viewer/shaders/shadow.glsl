// Depth as the sun sees it.

#ifdef VERTEX
layout(location = 0) in vec3 position;
uniform mat4 mesh_to_world, world_to_clip;

void main() {
    gl_Position = world_to_clip * (mesh_to_world * vec4(position, 1.0));
}
#else
void main() {}
#endif
