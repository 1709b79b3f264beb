// The backdrop, on one triangle that covers the screen.

VARYING vec2 place;

#ifdef VERTEX
void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(place, 1.0, 1.0);
}
#else
uniform mat4 world_to_clip;
out vec4 pixel;

float chance(vec2 cell) {
    return fract(sin(dot(cell, vec2(41.3, 289.1))) * 9713.7);
}

float billow(vec2 at) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.5, at = at * 2.1 + 7.0) {
        vec2 cell = floor(at), share = smoothstep(0.0, 1.0, fract(at));
        sum += weight * mix(mix(chance(cell), chance(cell + vec2(1, 0)), share.x),
                            mix(chance(cell + vec2(0, 1)), chance(cell + 1.0), share.x), share.y);
    }
    return sum;
}

vec3 sky(vec3 ray) {
    float cloud = smoothstep(0.5, 0.8, billow(ray.xz / (ray.y + 0.12) * vec2(0.7, 1.6)));
    float sunward = max(dot(ray, sun), 0.0);
    vec3 color = mix(surroundings(vec3(ray.x, ray.y + 0.02, ray.z), 0.0),
                     haze(ray) * vec3(1.25, 1.0, 0.9), 0.7 * cloud * smoothstep(0.0, 0.1, ray.y));
    return color + sun_color() * (0.1 * pow(sunward, 60.0) + smoothstep(0.9996, 0.9998, sunward));
}

void main() {
    vec3 color = mix(vec3(0.05, 0.056, 0.072), vec3(0.012, 0.014, 0.02), 0.7 * length(place));
    if (outdoors) {
        mat4 rows = transpose(world_to_clip);
        vec3 ray = normalize(rows[3].xyz + place.x * rows[0].xyz / dot(rows[0].xyz, rows[0].xyz) +
                             place.y * rows[1].xyz / dot(rows[1].xyz, rows[1].xyz));
        color = sky(vec3(ray.x, abs(ray.y), ray.z));
        if (ray.y < 0.0)
            color = mix(vec3(0.02, 0.05, 0.08), color, 0.12 + 0.8 * pow(1.0 + ray.y, 5.0));
    }
    pixel = vec4(to_display(color) + (chance(gl_FragCoord.xy * 0.01) - 0.5) / 255.0, 1.0);
}
#endif
