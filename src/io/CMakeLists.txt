find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(LibArchive REQUIRED)

argand_layer(io)
argand_code(argand_io STATIC io archive.cpp byte_source.cpp file_name.cpp format.cpp locate.cpp npy.cpp
  recording.cpp sigmf.cpp wav.cpp)
target_link_libraries(argand_io PUBLIC fmt::fmt PRIVATE $<LINK_ONLY:argand_internal> nlohmann_json::nlohmann_json LibArchive::LibArchive)
argand_precompile(argand_io <filesystem> <fmt/format.h>)
