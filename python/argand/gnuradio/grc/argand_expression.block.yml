id: argand_expression
label: Expression (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: text
  label: Text
  dtype: string
  default: x * conj(y)
- id: names
  label: Inputs
  dtype: string
  default: x, y
- id: values
  label: Parameters
  dtype: raw
  default: '{}'
- id: input_type
  label: Input Type
  dtype: enum
  default: complex
  options:
  - complex
  - float
  option_labels:
  - Complex
  - Float
  option_attributes:
    numpy:
    - complex64
    - float32
- id: output_type
  label: Output Type
  dtype: enum
  default: complex
  options:
  - complex
  - float
  - byte
  option_labels:
  - Complex
  - Float
  - Byte
- id: results
  label: Results
  dtype: int
  default: '1'
  hide: part
- id: device
  label: Device
  dtype: raw
  default: None
  category: Advanced
  hide: part
- id: threads
  label: Threads
  dtype: int
  default: '1'
  category: Advanced
  hide: part
- id: buffer_size
  label: Buffer (samples)
  dtype: int
  default: 2**18
  category: Advanced
  hide: part

inputs:
- domain: stream
  dtype: ${ input_type }
  multiplicity: ${ len(names.split(',')) }
- domain: message
  id: command
  optional: true

outputs:
- domain: stream
  dtype: ${ output_type }
  multiplicity: ${ results }

asserts:
- ${ results > 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.Expression(
        ${text},
        {name.strip(): '${input_type.numpy}' for name in ${names}.split(',')},
        device=${device},
        threads=${threads},
        buffer=${buffer_size},
        **${values},
    )
  callbacks:
  - set_text(${text}, **${values})

documentation: |-
  Computes an expression of its inputs in one pass, in place of a chain of arithmetic blocks: 10 *
  log10(abs2(x * conj(y))), for example.

  Inputs names the ports, with commas between. Parameters is a dictionary of the numbers that the text
  uses, such as {'gain': gain}. Output Type and Results must say what the text gives; a comparison
  gives bytes.

  Commands: text, and each parameter by its name.

file_format: 1
