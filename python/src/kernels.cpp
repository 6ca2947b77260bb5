// The catalogue's kernels, all bound from their descriptors.
#include "binding.hpp"
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>

#include "core/checks.hpp"
#include "core/program.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/invoke.hpp"

namespace argand::python {
namespace {

using Role = Operand::Role;

/// Releasing the GIL costs more than a call on fewer elements does.
constexpr std::size_t kLeastWithoutGil = 1024;

/// NumPy's type number, or -1 for a type that only the general path takes. Integer samples have their part's.
int type_number(const ElementType& type) {
  if (type.is_floating())
    return type.parts == 1 ? (type.part_bits == 32 ? NPY_FLOAT : NPY_DOUBLE)
                           : (type.part_bits == 32 ? NPY_CFLOAT : NPY_CDOUBLE);
  if (type.part_bits < 8 || type.name == "u128") return -1;
  constexpr int kNumbers[2][4] = {{NPY_UINT8, NPY_UINT16, NPY_UINT32, NPY_UINT64},
                                  {NPY_INT8, NPY_INT16, NPY_INT32, NPY_INT64}};
  return kNumbers[type.number == ElementType::Number::signed_integer ? 1 : 0]
                 [ilog2(static_cast<u32>(type.part_bits / 8))];
}

bool is_pairs(const ElementType& type) { return !type.is_floating() && type.parts == 2; }

/// The common call, on dense NumPy arrays of exactly a kernel's types. Anything else goes to `general`.
class Function {
 public:
  Function(const std::vector<std::size_t>& overloads, nb::object general, nb::object power_stats_type)
      : general_(std::move(general)), power_stats_type_(std::move(power_stats_type)) {
    for (const std::size_t index : overloads) {
      const Kernel& kernel = catalogue()[index];
      const auto is_plain = [&](const Operand& operand) {
        return !operand.split && (operand.role == Role::scaling || type_number(operand.type) >= 0) &&
               !(operand.role == Role::output && is_pairs(operand.type));
      };
      const auto outputs = std::count_if(kernel.operands.begin(), kernel.operands.end(),
                                         [](auto& operand) { return operand.role == Role::output; });
      const bool has_one_meaning = kernel.name != "convert" || !kernel.operands[0].type.is_floating();
      if (outputs <= 1 && has_one_meaning && kernel.form != Form::signal &&
          kernel.domain != Domain::ordered_limits &&
          std::all_of(kernel.operands.begin(), kernel.operands.end(), is_plain))
        overloads_.push_back(&kernel);
    }
  }

  static PyObject* call(PyObject* self, PyObject* arguments, PyObject* keywords) noexcept {
    const Function& function = *nb::inst_ptr<Function>(self);
    PyObject* out = nullptr;
    Execution how;
    const bool is_common = keywords == nullptr || read_keywords(keywords, out, how);
    try {
      for (const Kernel* kernel : function.overloads_) {
        if (!is_common) break;
        PyObject* result = nullptr;
        if (function.run(*kernel, arguments, out, how, result)) return result;
      }
    } catch (const std::exception& error) {
      PyErr_SetString(PyExc_RuntimeError, error.what());
      return nullptr;
    }
    return PyObject_Call(function.general_.ptr(), arguments, keywords);
  }

 private:
  /// Returns false unless they are `out`, `threads` and a `device` of None.
  static bool read_keywords(PyObject* keywords, PyObject*& out, Execution& how) {
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t place = 0; PyDict_Next(keywords, &place, &key, &value) != 0;) {
      const auto is = [&](const char* name) { return PyUnicode_CompareWithASCIIString(key, name) == 0; };
      if (is("out") && value != Py_None) {
        out = value;
      } else if (is("threads") ? !nb::try_cast(nb::handle(value), how.threads, false) || how.threads > 1024
                               : !is("device") || value != Py_None) {
        return false;
      }
    }
    return true;
  }

  static PyArrayObject* dense(PyObject* object, const ElementType& type, PyArrayObject* like, int dimensions) {
    auto* const array = reinterpret_cast<PyArrayObject*>(object);
    if (!PyArray_CheckExact(object) || PyArray_TYPE(array) != type_number(type) || !PyArray_ISCARRAY_RO(array))
      return nullptr;
    const int own = PyArray_NDIM(array) - (is_pairs(type) ? 1 : 0);
    if (own < 1 || PyArray_SIZE(array) == 0 || (is_pairs(type) && PyArray_DIM(array, own) != 2)) return nullptr;
    return like == nullptr || (own == dimensions &&
                               std::equal(PyArray_DIMS(array), PyArray_DIMS(array) + own, PyArray_DIMS(like)))
               ? array
               : nullptr;
  }

  static std::span<std::byte> memory_of(PyArrayObject* array) {
    return {static_cast<std::byte*>(PyArray_DATA(array)), static_cast<std::size_t>(PyArray_NBYTES(array))};
  }

  /// Returns false if the arguments don't suit this kernel as they are.
  bool run(const Kernel& kernel, PyObject* given, PyObject* out, Execution how, PyObject*& result) const {
    std::array<Argument, kMostOperands> arguments;
    std::array<Cell, kMostOperands> scalars;
    std::array<PyArrayObject*, kMostOperands> inputs{};
    PyArrayObject* first = nullptr;
    int dimensions = 0;
    Py_ssize_t used = 0;
    for (std::size_t k = 0; k < kernel.operands.size(); ++k) {
      const Operand& operand = kernel.operands[k];
      if (operand.role == Role::scaling)
        arguments[k].data = const_cast<Scaling*>(&kernel.operands[0].type.scaling);
      if (operand.role == Role::scaling || operand.role == Role::output) continue;
      if (used == PyTuple_GET_SIZE(given)) return false;
      PyObject* const object = PyTuple_GET_ITEM(given, used++);
      if (operand.role == Role::scalar) {
        const bool is_complex = operand.type.parts == 2;
        if (is_complex ? !PyComplex_CheckExact(object) : !PyFloat_CheckExact(object)) return false;
        const cf64 value{PyComplex_RealAsDouble(object), is_complex ? PyComplex_ImagAsDouble(object) : 0};
        // The general path settles whether it would overflow.
        if (std::abs(value.real()) + std::abs(value.imag()) > std::numeric_limits<float>::max()) return false;
        arguments[k].data = &(scalars[k] = *to_cell(value, operand.type));
        continue;
      }
      if ((inputs[k] = dense(object, operand.type, first, dimensions)) == nullptr) return false;
      if (first == nullptr) dimensions = PyArray_NDIM(first = inputs[k]) - (is_pairs(operand.type) ? 1 : 0);
      arguments[k].data = PyArray_DATA(inputs[k]);
    }
    if (used != PyTuple_GET_SIZE(given) || (out != nullptr && kernel.form != Form::map)) return false;

    nb::object output;
    if (kernel.form == Form::map) {
      const ElementType& type = kernel.operands[kernel.output_index()].type;
      PyArrayObject* const existing = out != nullptr ? dense(out, type, first, dimensions) : nullptr;
      const auto collides = [&](PyArrayObject* input) {
        return input != nullptr && overlap(memory_of(input), memory_of(existing)) &&
               (PyArray_DATA(input) != PyArray_DATA(existing) || PyArray_TYPE(input) != PyArray_TYPE(existing));
      };
      if (out != nullptr && (existing == nullptr || !PyArray_ISWRITEABLE(existing) ||
                             std::any_of(inputs.begin(), inputs.end(), collides)))
        return false;
      output = out != nullptr
                   ? nb::borrow(out)
                   : nb::steal(PyArray_SimpleNew(dimensions, PyArray_DIMS(first), type_number(type)));
      if (!output.is_valid()) return true;
      arguments[kernel.output_index()].data = PyArray_DATA(reinterpret_cast<PyArrayObject*>(output.ptr()));
    }
    const auto n = static_cast<std::size_t>(PyArray_MultiplyList(PyArray_DIMS(first), dimensions));
    Cell reduced;
    {
      std::optional<nb::gil_scoped_release> released;
      if (n >= kLeastWithoutGil) released.emplace();
      cpu::invoke(kernel, cpu::active_table(), how, n, arguments.data(), &reduced);
    }
    result = output.is_valid() ? output.release().ptr() : to_python(kernel, reduced);
    return true;
  }

  PyObject* to_python(const Kernel& kernel, Cell& cell) const {
    if (kernel.form == Form::power) {
      const auto stats = unpack<PowerStats>({&cell}, 0);
      const nb::tuple fields =
          nb::make_tuple(nb::make_tuple(stats.mean_power, stats.peak_power, stats.peak_index));
      return PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(power_stats_type_.ptr()), fields.ptr(),
                                 nullptr);
    }
    // Counts and indices are signed, as NumPy's are.
    PyArray_Descr* const type =
        PyArray_DescrFromType(kernel.result.is_floating() ? type_number(kernel.result) : NPY_INT64);
    const nb::object owned = nb::steal(reinterpret_cast<PyObject*>(type));
    return PyArray_Scalar(&cell, type, nullptr);
  }

  std::vector<const Kernel*> overloads_;
  nb::object general_;
  nb::object power_stats_type_;
};

/// Runs a kernel on each of `rows` stretches of n elements. A reduction's results follow each other at
/// `results`.
void invoke(std::size_t index, std::size_t rows, std::size_t n, const std::vector<std::uintptr_t>& addresses,
            Array results, Execution how) {
  const Kernel& kernel = catalogue()[index];
  const CallNames names{kernel.name.data(), ""};
  std::vector<Argument> arguments;
  auto address = addresses.begin();
  for (const Operand& operand : kernel.operands) {
    arguments.push_back(
        {reinterpret_cast<void*>(*address++), operand.split ? reinterpret_cast<void*>(*address++) : nullptr});
    if (operand.role == Role::scaling) check_value(names, unpack<Scaling>(arguments.back(), 0));
    if (operand.role == Role::clip_levels) check_value(names, unpack<ClipLevels>(arguments.back(), 0));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    cpu::invoke_anywhere(kernel, how, n, arguments.data(),
                         reinterpret_cast<void*>(results.first + row * results.second));
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      if (kernel.operands[k].is_array())
        arguments[k].data = static_cast<std::byte*>(arguments[k].data) + n * kernel.operands[k].type.bytes();
    }
  }
}

void bind_descriptors(nb::module_& module) {
  nb::class_<Operand>(module, "Operand")
      .def_ro("name", &Operand::name)
      .def_ro("split", &Operand::split)
      .def_prop_ro("type", [](const Operand& operand) { return operand.type.name; })
      .def_prop_ro("role", [](const Operand& operand) {
        return std::array{"input", "output", "scalar", "scaling", "clip"}.at(
            static_cast<std::size_t>(operand.role));
      });
  nb::class_<Kernel>(module, "Kernel")
      .def_ro("index", &Kernel::index)
      .def_ro("name", &Kernel::name)
      .def_ro("formula", &Kernel::formula)
      .def_ro("operands", &Kernel::operands)
      .def_prop_ro("result", [](const Kernel& kernel) { return kernel.result.name; })
      .def_prop_ro("accepts_empty", [](const Kernel& kernel) { return accepts_empty(kernel.form); })
      .def_prop_ro("has_limits", [](const Kernel& kernel) { return kernel.domain == Domain::ordered_limits; })
      .def_prop_ro("signature", &Kernel::signature);
  module.def("catalogue", [] { return std::vector(catalogue().begin(), catalogue().end()); });
  module.def("defaults", [](std::string_view name) {
    const ElementType& type = *find_type(name);
    return std::pair(std::pair(type.scaling.zero, type.scaling.full_scale),
                     std::pair(type.clip.low, type.clip.high));
  });
}

struct Variable {
  std::string name;
  std::string type;
  bool is_array;
};

nb::typed<nb::list, nb::bytes> run(const Expression& expression, const std::vector<Variable>& variables,
                                   const nb::typed<nb::list, nb::any>& values,
                                   const std::vector<Array>& outputs, Execution how) {
  std::vector<Binding> bindings;
  for (const Variable& variable : variables) {
    const nb::handle value = values[bindings.size()];
    if (variable.is_array) {
      const auto [address, size] = nb::cast<Array>(value);
      bindings.emplace_back(variable.name, variable.type, reinterpret_cast<void*>(address), size);
    } else if (u64 whole = 0; nb::try_cast(value, whole, false)) {
      bindings.emplace_back(variable.name, whole);
    } else {
      bindings.emplace_back(variable.name, nb::cast<cf64>(value));
    }
  }
  std::vector<Destination> destinations;
  for (const auto& [type, is_array] : expression.results()) {
    if (is_array)
      destinations.emplace_back(type, reinterpret_cast<void*>(outputs.at(destinations.size()).first),
                                outputs.at(destinations.size()).second);
  }
  const Scalars scalars = [&] {
    const nb::gil_scoped_release released;
    return expression.run_with(bindings, destinations, how);
  }();
  nb::list results;
  for (const auto& [type, is_array] : expression.results()) {
    if (is_array) continue;
    with_type<f32, f64, cf32, cf64, cu8, cs8, cs16, cs32, cs4, cu4, i8, i16, i32, std::int64_t, u8, u16, u32,
              u64, u128, PowerStats, SignalStats>(
        type, [&]<class T>(T /*type*/) { results.append(bytes_of(scalars.get<T>(results.size()))); });
  }
  return results;
}

}  // namespace

void bind_kernels(nb::module_& module) {
  if (_import_array() < 0) throw nb::python_error();
  bind_descriptors(module);
  module.def("invoke", invoke, WithoutGil());
  static PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(Function::call)}, {0, nullptr}};
  nb::class_<Function>(module, "Function", nb::type_slots(slots), nb::dynamic_attr())
      .def(nb::init<const std::vector<std::size_t>&, nb::object, nb::object>());

  nb::class_<Variable>(module, "Variable").def(nb::init<std::string, std::string, bool>());
  nb::class_<Expression>(module, "Expression")
      .def("__init__",
           [](Expression* self, std::string_view text, const std::vector<Variable>& variables) {
             std::vector<Term> terms;
             terms.reserve(variables.size());
             for (const auto& [name, type, is_array] : variables)
               terms.push_back(is_array ? input(name, type) : parameter(name, type));
             new (self) Expression(text, terms);
           })
      .def("results",
           [](const Expression& expression) {
             std::vector<std::pair<std::string_view, bool>> results;
             for (const auto& [type, is_array] : expression.results()) results.emplace_back(type, is_array);
             return results;
           })
      .def("run", run);
}

}  // namespace argand::python
