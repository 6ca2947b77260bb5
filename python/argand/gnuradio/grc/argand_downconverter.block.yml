id: argand_downconverter
label: Downconverter (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: frequency
  label: Frequency (Hz)
  dtype: real
  default: '0'
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: decimation
  label: Decimation
  dtype: int
  default: '10'
- id: taps
  label: Taps
  dtype: raw
  default: None
- id: device
  label: Device
  dtype: raw
  default: None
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

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.Downconverter(
        ${frequency},
        ${sample_rate},
        ${decimation},
        ${taps},
        device=${device},
        buffer=${buffer_size},
    )
  callbacks:
  - set_frequency(${frequency})
  - set_taps(${taps})

documentation: |-
  Moves Frequency to 0 Hz, filters and decimates, in place of Frequency Xlating FIR Filter.

  Taps are real. None designs a filter of 80 dB that is flat to 80% of the output's Nyquist frequency.

  Commands: frequency (or freq), taps.

file_format: 1
