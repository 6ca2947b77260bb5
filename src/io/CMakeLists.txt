argand_require(fmt libfmt-dev)
argand_require(nlohmann_json nlohmann-json3-dev 3.9)
argand_require(LibArchive libarchive-dev)
argand_require(ZLIB zlib1g-dev)

argand_layer(io)
argand_code(argand_io STATIC io archive.cpp byte_source.cpp file_name.cpp format.cpp locate.cpp npy.cpp
  recording.cpp sigmf.cpp wav.cpp)
target_link_libraries(argand_io PUBLIC fmt::fmt PRIVATE $<LINK_ONLY:argand_internal> nlohmann_json::nlohmann_json LibArchive::LibArchive
  ZLIB::ZLIB)
argand_unite(argand_io)
target_compile_options(argand_io PRIVATE $<$<CONFIG:Check>:-O0>)
