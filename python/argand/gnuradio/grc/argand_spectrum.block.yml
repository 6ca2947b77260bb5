id: argand_spectrum
label: Spectrum (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: size
  label: Size
  dtype: int
  default: '1024'
- id: overlap
  label: Overlap (samples)
  dtype: int
  default: '0'
- id: window
  label: Window
  dtype: raw
  default: '''hann'''
- id: average
  label: Average (segments)
  dtype: int
  default: '16'
- id: decibels
  label: Decibels
  dtype: bool
  default: 'True'
  options:
  - 'True'
  - 'False'
  option_labels:
  - 'Yes'
  - 'No'
- id: max_hold
  label: Max Hold
  dtype: bool
  default: 'False'
  options:
  - 'True'
  - 'False'
  option_labels:
  - 'Yes'
  - 'No'
- id: density
  label: Per Hertz
  dtype: bool
  default: 'False'
  options:
  - 'True'
  - 'False'
  option_labels:
  - 'Yes'
  - 'No'
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
  hide: ${ 'none' if density else 'part' }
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
  dtype: float
  vlen: ${ size }

asserts:
- ${ 0 <= overlap < size }
- ${ average > 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.Spectrum(
        ${size},
        ${overlap},
        ${window},
        ${average},
        density=${density},
        sample_rate=${sample_rate},
        max_hold=${max_hold},
        decibels=${decibels},
        device=${device},
        threads=${threads},
        buffer=${buffer_size},
    )
  callbacks:
  - set_window(${window})
  - set_average(${average})

documentation: |-
  Gives a power spectrum for every Average segments. The bins rise from minus half the sample rate,
  and a tone of amplitude 1 on a bin reads 0 dB.

  Window is a name, or Size weights.

  Commands: average, window.

file_format: 1
