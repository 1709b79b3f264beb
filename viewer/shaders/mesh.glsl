// Metallic-roughness materials under the sun and the surroundings.

VARYING vec3 world, smooth_normal;
VARYING vec4 vertex_color, uv_sets;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in vec2 uv0;
layout(location = 4) in vec2 uv1;
uniform mat4 mesh_to_world, world_to_clip;

void main() {
    mat3 axes = mat3(mesh_to_world) / length(mesh_to_world[0].xyz);
    vec3 turned = transpose(inverse(axes)) * normal;
    world = (mesh_to_world * vec4(position, 1.0)).xyz;
    smooth_normal = normal == vec3(0.0) ? normal : normalize(turned);
    vertex_color = color;
    uv_sets = vec4(uv0, uv1);
    gl_Position = world_to_clip * vec4(world, 1.0);
}
#else
// In the order of berth_role.
const int COLOR = 0, METAL_ROUGHNESS = 1, NORMAL = 2, OCCLUSION = 3, GLOW = 4;
uniform sampler2D maps[5];
uniform int uv_set[5]; // -1 without a map
uniform mat2x3 uv_transform[5];
uniform int udim;

uniform vec4 base_color, marking;
uniform vec3 emissive;
uniform vec2 metal_roughness;
uniform float alpha_cutoff;
uniform bool blended, unlit;

uniform sampler2DShadow shadow_map;
uniform mat4 world_to_shadow;
uniform float shadow_texel; // in world units
uniform float haze_distance, ground_level;
out vec4 pixel;

vec2 uv_of(int role) {
    return vec3(uv_set[role] == 1 ? uv_sets.zw : uv_sets.xy, 1.0) * uv_transform[role];
}

#define SAMPLE(role, otherwise) (uv_set[role] < 0 ? (otherwise) : texture(maps[role], uv_of(role)))

// The tangent frame comes from how the texture lies on the screen. Two channels give the third.
vec3 bumped(vec3 normal, vec3 along_x, vec3 along_y) {
    vec2 uv = uv_of(NORMAL), uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec2 lean = texture(maps[NORMAL], uv).xy * 2.0 - 1.0;
    float area = uv_x.x * uv_y.y - uv_y.x * uv_x.y;
    vec3 right = (along_x * uv_y.y - along_y * uv_x.y) * sign(area);
    vec3 up = (along_x * uv_y.x - along_y * uv_x.x) * sign(area);
    if (area == 0.0)
        return normal;
    right = normalize(right - normal * dot(normal, right));
    up = normalize(up - normal * dot(normal, up));
    return normalize(right * lean.x + up * lean.y + normal * sqrt(max(1.0 - dot(lean, lean), 0.01)));
}

float sunlit(vec3 normal) {
    vec3 at = (world_to_shadow * vec4(world + normal * 2.0 * shadow_texel, 1.0)).xyz * 0.5 + 0.5;
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
    float sum = 0.0;
    for (int i = 0; i < 4; i++)
        sum += texture(shadow_map, vec3(at.xy + (vec2(i & 1, i >> 1) - 0.5) * texel, at.z));
    return mix(sum / 4.0, 1.0, smoothstep(0.46, 0.5, max(abs(at.x - 0.5), abs(at.y - 0.5))));
}

vec3 shade(vec3 albedo, vec3 normal, vec3 face, vec3 view) {
    vec2 finish = metal_roughness * SAMPLE(METAL_ROUGHNESS, vec4(1.0)).bg;
    float roughness = clamp(finish.y, 0.06, 1.0), spread = roughness * roughness;
    vec3 diffuse = albedo * (1.0 - finish.x), head_on = mix(vec3(0.04), albedo, finish.x);
    vec3 halfway = normalize(view + sun);
    float to_view = max(dot(normal, view), 1e-3), to_sun = max(dot(normal, sun), 0.0);
    float aligned = max(dot(normal, halfway), 0.0);

    float lobe = spread / (aligned * aligned * (spread * spread - 1.0) + 1.0);
    float masking = 0.5 / mix(2.0 * to_sun * to_view, to_sun + to_view, spread);
    vec3 fresnel = mix(head_on, vec3(1.0), pow(1.0 - max(dot(view, halfway), 0.0), 5.0));
    vec3 direct = (diffuse + min(lobe * lobe * masking, 40.0) * fresnel) * to_sun * sunlit(face);

    vec3 gloss = mix(head_on, max(head_on, 1.0 - roughness), pow(1.0 - to_view, 5.0));
    vec3 ambient = diffuse * surroundings(normal, 1.0) +
                   gloss * surroundings(reflect(-view, normal), roughness);
    // Streets see less of the sky than roofs do.
    float open = outdoors ? 0.95 - 0.5 * exp(min(ground_level - world.y, 0.0) / 25.0) : 1.0;
    return direct * sun_color() * 0.6 + ambient * open * SAMPLE(OCCLUSION, vec4(1.0)).r;
}

void main() {
    vec3 view = normalize(eye - world), along_x = dFdx(world), along_y = dFdy(world);
    float pixel_size = length(along_x) + length(along_y);
    along_x /= pixel_size;
    along_y /= pixel_size;
    vec3 face = smooth_normal == vec3(0.0) ? cross(along_x, along_y)
                : gl_FrontFacing           ? smooth_normal
                                           : -smooth_normal;
    face = dot(face, face) > 1e-12 ? normalize(face) : view;
    vec3 normal = uv_set[NORMAL] < 0 ? face : bumped(face, along_x, along_y);

    vec4 color = base_color * vertex_color * SAMPLE(COLOR, vec4(1.0));
    vec3 albedo = mix(color.rgb, marking.rgb, marking.a);
    vec3 light = unlit ? albedo : shade(albedo, normal, face, view);
    light += emissive * SAMPLE(GLOW, vec4(1.0)).rgb * (1.0 - marking.a);
    if (outdoors)
        light = mix(haze(-view), light, exp(-pow(distance(eye, world) / haze_distance, 1.5)));

    ivec2 tile = ivec2(floor(vec2(uv_sets.x, 1.0 - uv_sets.y)));
    if (color.a < alpha_cutoff || (udim != 0 && udim != 1001 + tile.x + 10 * tile.y))
        discard;
    pixel = vec4(to_display(light), blended ? color.a : 1.0);
}
#endif
