#include <string>

#include "core/stream_checks.hpp"
#include "kernels/solvers/job.hpp"

namespace argand {
namespace solvers {
namespace {

[[noreturn]] void throw_bad_size(const char* function, const std::string& complaint) {
  throw SizeError("argand::" + std::string(function) + ": " + complaint);
}

std::size_t whole_matrices(const char* function, const char* argument, std::size_t elements, std::size_t each) {
  if (elements == each) return 1;
  if (elements % each != 0)
    throw_bad_size(function, "`" + std::string(argument) + "` has " + std::to_string(elements) +
                                 " elements, which is no whole number of matrices of " + std::to_string(each));
  return elements / each;
}

/// A job with a result as large as each matrix, and as yet no room for it.
template <class Element>
Job<Element> job_for(const char* function, Operation operation, const SquareMatrices<Element>& a,
                     MatrixKind kind = MatrixKind::positive_definite) {
  if (a.rows == 0 || a.rows > max_solver_rows)
    throw_bad_size(function, "`a` has " + std::to_string(a.rows) +
                                 " rows, but must have from 1 to 64; for larger matrices, use LAPACK");
  Job<Element> job{a, {}};
  job.batch.operation = operation;
  job.batch.is_hermitian = kind == MatrixKind::positive_definite;
  job.batch.rows = job.batch.columns = a.rows;
  job.batch.a_stride = matrix_size(a.rows, a.form);
  job.batch.count = whole_matrices(function, "a", a.data.size(), job.batch.a_stride);
  if constexpr (!std::is_same_v<Element, cs64>)
    job.batch.a = a.form == MatrixForm::full ? a.data.data() : nullptr;
  return job;
}

template <class In, class Out>
bool overlaps_partly(std::span<const In> input, std::span<Out> output) {
  if constexpr (std::is_same_v<In, Out>) {
    if (input.data() == output.data() && input.size() == output.size()) return false;
  }
  return overlap(input, output);
}

template <class Element>
FailedMatrices run(Job<Element>& job, Execution how) {
  std::uint8_t few_flags[64] = {};
  std::vector<std::uint8_t> many_flags(job.batch.count > std::size(few_flags) ? job.batch.count : 0);
  job.batch.failed = many_flags.empty() ? few_flags : many_flags.data();
  if (job.batch.count == 0) return {};
  if (wants_device(how, job.a.data.data(), job.batch.b, job.batch.out)) {
    run_on_device(*accelerator_for(how, {job.a.data.data(), job.batch.b, job.batch.out}), job);
  } else {
    run_on_cpu(job, how);
  }
  return failures_in({job.batch.failed, job.batch.count});
}

template <class Element, class Complex>
FailedMatrices matrix_function(const char* function, Operation operation, const SquareMatrices<Element>& a,
                               std::span<Complex> out, MatrixKind kind, Execution how) {
  Job<Element> job = job_for(function, operation, a, kind);
  const std::size_t needed = job.batch.count * a.rows * a.rows;
  if (out.size() != needed) throw_wrong_size(function, "out", out.size(), needed);
  if (overlaps_partly(a.data, out)) throw_overlap({function, "(a, out)"}, {1}, {0});
  job.batch.out = out.data();
  return run(job, how);
}

template <class Element, class Complex>
FailedMatrices solve_systems(const SquareMatrices<Element>& a, std::span<const Complex> b, std::span<Complex> x,
                             SolveOptions options, Execution how) {
  Job<Element> job = job_for("solve", Operation::solve, a, options.kind);
  if (options.columns == 0 || options.columns >= std::size_t{1} << 32)
    throw_bad_size("solve", "`options.columns` must be from 1 to 2^32 - 1");
  const std::size_t each = a.rows * options.columns;
  const std::size_t matrices = job.batch.count;
  const std::size_t sides = whole_matrices("solve", "b", b.size(), each);
  if (matrices != sides && matrices != 1 && sides != 1)
    throw_bad_size("solve",
                   "`a` has " + std::to_string(matrices) + " matrices, but `b` has " + std::to_string(sides));
  job.batch.count = matrices == 1 ? sides : matrices;
  if (x.size() / each != job.batch.count || x.size() % each != 0)
    throw_wrong_size("solve", "x", x.size(), job.batch.count * each);
  if (overlap(a.data, x)) throw_overlap({"solve", "(a, b, x)"}, {2}, {0});
  if (overlaps_partly(b, x)) throw_overlap({"solve", "(a, b, x)"}, {2}, {1});
  if (matrices == 1) job.batch.a_stride = 0;
  job.batch.columns = options.columns;
  job.batch.b = b.data();
  job.batch.b_stride = sides == 1 ? 0 : each;
  job.batch.out = x.data();
  return run(job, how);
}

template <class Element, class T>
FailedMatrices decompose(const SquareMatrices<Element>& a, std::span<T> values,
                         std::span<std::complex<T>> vectors, Execution how) {
  constexpr CallNames kCall{"eigh", "(a, values, vectors)"};
  Job<Element> job = job_for("eigh", Operation::eigh, a);
  const std::size_t needed = job.batch.count * a.rows;
  if (values.size() != needed) throw_wrong_size("eigh", "values", values.size(), needed);
  if (!vectors.empty() && vectors.size() != needed * a.rows)
    throw_wrong_size("eigh", "vectors", vectors.size(), needed * a.rows);
  if (overlap(a.data, values)) throw_overlap(kCall, {1}, {0});
  if (overlaps_partly(a.data, vectors)) throw_overlap(kCall, {2}, {0});
  if (overlap(values, vectors)) throw_overlap(kCall, {2}, {1});
  require_cpu("eigh", how, a.data.data(), values.data(), vectors.data());
  job.batch.columns = vectors.empty() ? 0 : a.rows;
  job.batch.values = values.data();
  job.batch.out = vectors.data();
  return run(job, how);
}

}  // namespace
}  // namespace solvers

#define ARGAND_DEFINE_SOLVERS(Element, T)                                                                    \
  FailedMatrices cholesky(const SquareMatrices<Element>& a, std::span<std::complex<T>> out, Execution how) { \
    return solvers::matrix_function("cholesky", solvers::Operation::cholesky, a, out,                        \
                                    MatrixKind::positive_definite, how);                                     \
  }                                                                                                          \
  FailedMatrices solve(const SquareMatrices<Element>& a, std::span<const std::complex<T>> b,                 \
                       std::span<std::complex<T>> x, SolveOptions options, Execution how) {                  \
    return solvers::solve_systems(a, b, x, options, how);                                                    \
  }                                                                                                          \
  FailedMatrices matrix_inverse(const SquareMatrices<Element>& a, std::span<std::complex<T>> out,            \
                                MatrixKind kind, Execution how) {                                            \
    return solvers::matrix_function("matrix_inverse", solvers::Operation::inverse, a, out, kind, how);       \
  }                                                                                                          \
  FailedMatrices eigh(const SquareMatrices<Element>& a, std::span<T> values,                                 \
                      std::span<std::complex<T>> vectors, Execution how) {                                   \
    return solvers::decompose(a, values, vectors, how);                                                      \
  }
ARGAND_DEFINE_SOLVERS(cf32, float)
ARGAND_DEFINE_SOLVERS(cf64, double)
ARGAND_DEFINE_SOLVERS(cs64, double)
#undef ARGAND_DEFINE_SOLVERS

}  // namespace argand
