id: argand_recording_source
label: Recording Source (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: path
  label: File
  dtype: file_open
- id: type
  label: Output Type
  dtype: enum
  default: complex
  options:
  - complex
  - float
  option_labels:
  - Complex
  - Float
- id: repeat
  label: Repeat
  dtype: bool
  default: 'False'
  options:
  - 'True'
  - 'False'
  option_labels:
  - 'Yes'
  - 'No'
- id: start
  label: Start (samples)
  dtype: int
  default: '0'
- id: samples
  label: Samples
  dtype: raw
  default: None
- id: ports
  label: Outputs
  dtype: int
  default: '1'
  hide: part
- id: channels
  label: Channels
  dtype: int
  default: '1'
  hide: part
- id: open_options
  label: Options
  dtype: raw
  default: '{}'
  hide: part
- id: buffer_size
  label: Buffer (samples)
  dtype: int
  default: 2**18
  category: Advanced
  hide: part

inputs:
- domain: message
  id: command
  optional: true

outputs:
- domain: stream
  dtype: ${ type }
  vlen: ${ channels }
  multiplicity: ${ ports }

asserts:
- ${ ports > 0 and channels > 0 and start >= 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.RecordingSource(
        ${path},
        repeat=${repeat},
        start=${start},
        samples=${samples},
        buffer=${buffer_size},
        **${open_options},
    )
  callbacks:
  - set_repeat(${repeat})

documentation: |-
  Plays any recording that Argand reads, with rx_rate, rx_freq, rx_time and annotation tags. It has no
  throttle.

  Each input of the recording has an output. Output Type and Channels must say what the file holds, as
  `argand stats` shows it. Samples may be None, for all of them.

  Options are those of argand.open, for a file with no header: {'format': 'cs16', 'rate': 2e6}, for
  example.

  Commands: position, repeat.

file_format: 1
