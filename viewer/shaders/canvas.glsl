// Flat shapes, text and pictures, placed in pixels from the top left.

VARYING vec2 uv;
VARYING vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec4 corner; // its place, then its texture coordinates
layout(location = 1) in vec4 color;
uniform vec2 screen;

void main() {
    uv = corner.zw;
    tint = color;
    gl_Position = vec4((corner.xy / screen * 2.0 - 1.0) * vec2(1, -1), 0.0, 1.0);
}
#else
uniform sampler2D image;
uniform bool linear_light;
out vec4 pixel;

void main() {
    vec4 texel = uv.x < 0.0 ? vec4(1.0) : texture(image, uv);
    vec3 encoded = mix(12.92 * texel.rgb, 1.055 * pow(texel.rgb, vec3(1.0 / 2.4)) - 0.055,
                       step(0.0031308, texel.rgb));
    pixel = tint * vec4(linear_light ? encoded : texel.rgb, texel.a);
}
#endif
