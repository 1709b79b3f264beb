berth_sources(base64.c checksum_avx2.c digest.c files.c fingerprint.c folder.c hosted.c mount_table.c pack.c path.c
              qpk.c resolve.c sealed.c shelf.c source.c spelling.c spool.c volume.c whole_file.c)

if(BERTH_COOKED)
  # Its header holds all that is used, so nothing is linked.
  find_path(BERTH_XXHASH_HEADERS xxhash.h REQUIRED)
  berth_feature(COOKED)
  target_include_directories(berth_objects SYSTEM PRIVATE ${BERTH_XXHASH_HEADERS})
endif()

option(BERTH_ISAL "Inflate with ISA-L where it is installed" ON)
if(BERTH_PNG OR BERTH_ZIP)
  find_package(PkgConfig REQUIRED QUIET)
  pkg_check_modules(ISAL QUIET libisal)
  if(BERTH_ISAL AND ISAL_FOUND)
    berth_feature(INFLATE libisal)
    berth_sources(inflate_isal.c)
  else()
    berth_feature(INFLATE zlib)
    berth_sources(inflate_zlib.c)
  endif()
endif()

if(BERTH_ZIP)
  berth_feature(ZIP minizip zlib)
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::minizip)
  check_symbol_exists(unzGetCurrentFileZStreamPos64 unzip.h BERTH_MINIZIP_GIVES_OFFSETS)
  if(NOT BERTH_MINIZIP_GIVES_OFFSETS)
    foreach(found BERTH_MINIZIP_GIVES_OFFSETS minizip_FOUND pkgcfg_lib_minizip_minizip)
      unset(${found} CACHE) # so that the next minizip is looked at afresh
    endforeach()
    message(FATAL_ERROR "minizip ${minizip_VERSION} lacks unzGetCurrentFileZStreamPos64. Install "
                        "zlib's minizip or minizip-ng 4.2.2, or set BERTH_ZIP=OFF.")
  endif()
  berth_sources(deflated.c mirror.c stored.c zip.c zip_name.c)
endif()
