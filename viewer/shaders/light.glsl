// The two surroundings, a low sun over the sea and a studio, and the tone curve.

uniform bool outdoors;
uniform vec3 sun; // towards it
uniform vec3 eye;

vec3 sun_color() {
    return outdoors ? vec3(6.0, 3.4, 1.6) : vec3(2.1, 2.0, 1.9);
}

vec3 haze(vec3 ray) {
    float sunward = 0.5 + 0.5 * dot(normalize(ray.xz + 1e-6), normalize(sun.xz));
    return mix(vec3(0.42, 0.42, 0.58), vec3(1.5, 0.78, 0.36), sunward * sunward);
}

// The light from a direction, blurred by `roughness`.
vec3 surroundings(vec3 ray, float roughness) {
    float blur = 0.02 + roughness * roughness;
    float above = smoothstep(-blur, blur, ray.y);
    if (!outdoors) {
        float box = smoothstep(0.8 - blur, 0.9 + blur, dot(ray, vec3(0.75, 0.45, -0.48)));
        return mix(vec3(0.14, 0.13, 0.12), vec3(0.3, 0.32, 0.36) + 0.2 * ray.y, above) + box;
    }
    float height = max(ray.y, 0.0) + 0.15 * blur;
    vec3 sky = mix(vec3(0.05, 0.13, 0.38), vec3(0.26, 0.36, 0.62), exp(-2.5 * height));
    sky = mix(sky, haze(ray), exp(-7.0 * height));
    return mix(mix(vec3(0.07, 0.07, 0.09), haze(ray), 0.8 * exp(5.0 * min(ray.y, 0.0) - blur)), sky,
               above);
}

vec3 to_display(vec3 light) {
    float peak = max(light.r, max(light.g, light.b)), knee = 0.6;
    if (peak > knee) {
        float fitted = 1.0 - (1.0 - knee) * exp((knee - peak) / (1.0 - knee) * 0.8);
        light = mix(light * fitted / peak, vec3(fitted), 1.0 - exp(0.12 * (fitted - peak)));
    }
    return pow(max(light, 0.0), vec3(1.0 / 2.2));
}
