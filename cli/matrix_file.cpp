#include <filesystem>

#include "correlate_output.hpp"
#include "io/npy_header.hpp"
#include "npy_result.hpp"

namespace argand::cli {

void MatrixFile::check_replaceable(const std::string& path) {
  check_npy_replaceable(path, R"('<c16'.*[( ]([0-9]+), \1\))");
}

MatrixFile::MatrixFile(const std::string& path, std::vector<std::size_t> shape, bool stacked)
    : file_(path), shape_(std::move(shape)), stacked_(stacked) {
  file_.write(header());
}

std::string MatrixFile::header() const {
  std::vector<std::uint64_t> shape(shape_.begin(), shape_.end());
  if (stacked_) shape.insert(shape.begin(), count_);
  return io::npy_header("'<c16'", shape);
}

void MatrixFile::append(const Visibilities& sums) {
  std::vector<cf64> rows;
  for (std::size_t k = 0; k < sums.channels * sums.inputs; ++k) {
    for (std::size_t j = 0; j < sums.inputs; ++j) rows.push_back(sums.at(k / sums.inputs, k % sums.inputs, j));
    if (rows.size() < 4096 && k + 1 < sums.channels * sums.inputs) continue;
    file_.write({reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(cf64)});
    rows.clear();
  }
  ++count_;
}

void MatrixFile::commit() {
  file_.rewind();
  file_.write(header());
  file_.commit();
}

namespace {

std::string path_beside(const std::string& matrices_path, const std::string& name, const char* pattern) {
  std::string path = std::filesystem::path(matrices_path).replace_extension(name + ".npy").string();
  check_npy_replaceable(path, pattern);
  return path;
}

template <class T>
void write_numbers(OutputFile& file, const std::vector<T>& numbers) {
  file.write({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)});
}

constexpr const char* kListOfDoubles = R"('<f8'.*\([0-9]+,\))";

}  // namespace

AxisFiles::AxisFiles(const std::string& matrices_path, const io::Receivers& receivers, bool stacked)
    : receivers_(receivers),
      stacked_(stacked),
      frequencies_(path_beside(matrices_path, "frequencies", kListOfDoubles)),
      times_(path_beside(matrices_path, "times", kListOfDoubles)),
      counts_(path_beside(matrices_path, "counts", R"('<i8'.*[( ]([0-9]+), \1\))")) {
  // `commit` writes the real headers, which are as long.
  for (OutputFile* file : {&times_, &counts_}) file->write(io::npy_header("'<f8'", {}));
}

void AxisFiles::append(const Visibilities& sums) {
  if (count_++ == 0) {
    frequencies_.write(io::npy_header("'<f8'", std::vector<std::uint64_t>{sums.channels}));
    write_numbers(frequencies_, sums.frequencies);
  }
  write_numbers(times_, std::vector{time_of(sums, receivers_)});
  std::vector<std::uint64_t> counts(sums.inputs * sums.inputs);
  for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = sums.count(k / sums.inputs, k % sums.inputs);
  write_numbers(counts_, counts);
}

void AxisFiles::commit() {
  std::vector<std::uint64_t> shape{receivers_.inputs(), receivers_.inputs()};
  if (stacked_) shape.insert(shape.begin(), count_);
  times_.rewind();
  times_.write(io::npy_header("'<f8'", std::vector{count_}));
  counts_.rewind();
  counts_.write(io::npy_header("'<i8'", shape));
  for (OutputFile* file : {&frequencies_, &times_, &counts_}) file->commit();
}

}  // namespace argand::cli
