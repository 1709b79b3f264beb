# Headers of every format are read whatever the options; those choose the decoders.
set(kernels kernels/scalar.c kernels/avx2.c kernels/avx512.c kernels/neon.c
            blocks/scalar.c blocks/avx2.c blocks/avx512.c blocks/neon.c)
berth_sources(
  api.c canvas.c cascade.c cutout.c delivery.c exif.c image.c input.c picture.c swizzle.c excerpt.c
  supplied.c whole.c
  blocks/blocks.c color/tag.c kernels/kernels.c ${kernels}
  basis/basis.c basis/codebooks.c basis/etc1s.c basis/etc2.c basis/feed.c basis/lines.c basis/slice.c
  basis/uastc_astc.c basis/uastc_bc7.c basis/uastc_etc2.c basis/uastc_tables.c basis/uastc_texels.c
  gif/gif.c heif/probe.c jpeg/entropy.c jpeg/means.c jpeg/probe.c png/probe.c webp/lossless.c webp/probe.c
  raster/bmp.c raster/decoder.c raster/hdr.c raster/tga.c
  stored/cooked.c stored/dds.c stored/ktx2.c stored/ktx2_metadata.c stored/layout.c stored/producer.c stored/rows.c stored/level.c)

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # Fused multiply-adds would make the instruction sets disagree.
  set(options -ffp-contract=off -fno-math-errno)
  if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # GCC spills wide vectors as if Windows's stack were aligned for them.
    list(APPEND options -Wa,-muse-unaligned-vector-move)
  endif()
  set_source_files_properties(${kernels} TARGET_DIRECTORY berth_objects
                              PROPERTIES COMPILE_OPTIONS "${options}")
endif()

if(BERTH_PNG)
  berth_sources(png/colors.c png/decoder.c png/idat.c)
  berth_feature(PNG)
endif()
if(BERTH_JPEG)
  berth_sources(jpeg/decoder.c jpeg/planes.c jpeg/pool.c jpeg/session.c)
  berth_feature(JPEG libjpeg)
endif()
if(BERTH_WEBP)
  berth_sources(webp/decoder.c)
  berth_feature(WEBP libwebp)
endif()
if(BERTH_AVIF)
  berth_sources(heif/avif.c)
  berth_late_feature(AVIF libavif)
endif()
if(BERTH_HEIC)
  berth_sources(heif/heic.c)
  berth_late_feature(HEIC libheif)
endif()
if(BERTH_COLOR)
  berth_sources(color/converter.c color/matrix.c)
  berth_feature(COLOR lcms2)
else()
  berth_sources(color/absent.c)
endif()
if(BERTH_ZSTD)
  berth_feature(ZSTD libzstd)
endif()
