id: argand_fft_filter
label: FFT Filter (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: taps
  label: Taps
  dtype: complex_vector
  default: '[1]'
- id: decimation
  label: Decimation
  dtype: int
  default: '1'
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
  dtype: complex
- domain: message
  id: command
  optional: true

outputs:
- domain: stream
  dtype: complex

asserts:
- ${ decimation > 0 }
- ${ len(taps) > 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.FftFilter(
        ${taps},
        ${decimation},
        device=${device},
        threads=${threads},
        buffer=${buffer_size},
    )
  callbacks:
  - set_taps(${taps})

documentation: |-
  Filters with real or complex taps, in place of FFT Filter.

  Commands: taps.

file_format: 1
