// What AVX2 and AVX-512 share. X86(name) is the intrinsic of that name for the width in use, and
// vregister its integer type.

#define ON_INTEGERS(name, a, b) ((vint)X86(name)((vregister)(a), (vregister)(b)))

#define lanes_sqrt X86(sqrt_ps)
#define lanes_max X86(max_ps)
#define lanes_min X86(min_ps)
#define lanes_channel(texels, channel) \
    __builtin_convertvector(ON_INTEGERS(shuffle_epi8, texels, channel_picker(channel)), vfloat)
#define lanes_even_texels(low, high) ((vint)lanes_even((vfloat)(low), (vfloat)(high)))
#define lanes_odd_texels(low, high) ((vint)lanes_odd((vfloat)(low), (vfloat)(high)))

#define bytes_min(a, b) ON_INTEGERS(min_epu8, a, b)
#define bytes_max(a, b) ON_INTEGERS(max_epu8, a, b)
#define bytes_excess(a, b) ON_INTEGERS(subs_epu8, a, b)
#define bytes_mean(a, b) (~ON_INTEGERS(avg_epu8, ~(a), ~(b)))

#define shorts_rounded_product(a, b) ((vshort)ON_INTEGERS(mulhrs_epi16, a, b))
#define shorts_high_product(a, b) ((vshort)ON_INTEGERS(mulhi_epi16, a, b))

// Makes bytes of even and odd pixels, and puts them in order. Interleaving works within each 16
// bytes, so fours of pixels are dealt out to those beforehand.
INLINE vint narrow_and_deal(vshort even, vshort odd) {
    vint in_order = (LANE_NUMBERS & 3) * 0x02020202 + 0x09010800;
    vint bytes = ON_INTEGERS(shuffle_epi8, ON_INTEGERS(packus_epi16, even, odd), in_order);
    return lanes_permute(bytes, (LANE_NUMBERS & 3) * (LANES / 4) + (LANE_NUMBERS >> 2));
}

INLINE void shorts_store_texels(uint8_t *out, const vshort even[3], const vshort odd[3]) {
    vint r = narrow_and_deal(even[0], odd[0]);
    vint g = narrow_and_deal(even[1], odd[1]);
    vint b = narrow_and_deal(even[2], odd[2]);
    vint rg[] = {ON_INTEGERS(unpacklo_epi8, r, g), ON_INTEGERS(unpackhi_epi8, r, g)};
    vint ba[] = {ON_INTEGERS(unpacklo_epi8, b, ~(vint){0}),
                 ON_INTEGERS(unpackhi_epi8, b, ~(vint){0})};
    UNROLLED
    for (size_t half = 0; half < 2; half++, out += 2 * sizeof r) {
        lanes_store(out, ON_INTEGERS(unpacklo_epi16, rg[half], ba[half]));
        lanes_store(out + sizeof r, ON_INTEGERS(unpackhi_epi16, rg[half], ba[half]));
    }
}
