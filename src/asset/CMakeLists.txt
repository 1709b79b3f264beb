berth_sources(asset.c buffer.c content.c decoding.c elements.c geometry.c importer.c keys.c
              layout.c readout.c shared.c variants.c)
# At -O2 GCC leaves loops of unknown length scalar.
set_source_files_properties(elements.c keys.c TARGET_DIRECTORY berth_objects PROPERTIES
                            COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-ftree-vectorize;-funroll-loops>")
