list(APPEND area_links source_support) # its writer of zip files

# For `make test-oracles`.
add_executable(usd_describe EXCLUDE_FROM_ALL usd/oracle/describe.c)
target_link_libraries(usd_describe PRIVATE test_support)
