id: argand_channelizer
label: Channelizer (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: channels
  label: Channels
  dtype: int
  default: '8'
- id: taps
  label: Taps
  dtype: raw
  default: None
- id: oversample
  label: Oversample
  dtype: int
  default: '1'
  options:
  - '1'
  - '2'
- id: outputs
  label: Outputs
  dtype: int_vector
  default: '[]'
- id: device
  label: Device
  dtype: raw
  default: None
  category: Advanced
  hide: part
- id: buffer_size
  label: Buffer (samples)
  dtype: raw
  default: None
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
  vlen: ${ 1 if len(outputs) else channels }
  multiplicity: ${ max(1, len(outputs)) }

asserts:
- ${ channels > 0 and channels % oversample == 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.Channelizer(
        ${channels},
        ${taps},
        ${oversample},
        outputs=list(${outputs}) or None,
        device=${device},
        buffer=${buffer_size},
    )
  callbacks:
  - set_taps(${taps})
  - set_outputs(${outputs})

documentation: |-
  A polyphase filter bank, in place of Polyphase Channelizer. The channels are in an FFT's order.

  With no Outputs, it gives vectors of every channel. Otherwise each listed channel has a port, and -1
  is the first below 0 Hz.

  Taps are real. None designs a filter of 80 dB.

  Commands: taps, outputs.

file_format: 1
