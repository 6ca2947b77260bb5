id: argand_resampler
label: Resampler (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: kind
  label: Kind
  dtype: enum
  default: rational
  options:
  - rational
  - ratio
  option_labels:
  - Up / Down
  - Adjustable ratio
- id: up
  label: Up
  dtype: int
  default: '1'
  hide: ${ 'none' if kind == 'rational' else 'all' }
- id: down
  label: Down
  dtype: int
  default: '1'
  hide: ${ 'none' if kind == 'rational' else 'all' }
- id: taps
  label: Taps
  dtype: raw
  default: None
  hide: ${ 'none' if kind == 'rational' else 'all' }
- id: ratio
  label: Ratio (out / in)
  dtype: real
  default: '1'
  hide: ${ 'none' if kind == 'ratio' else 'all' }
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
- ${ up > 0 and down > 0 and ratio > 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    % if kind == 'rational':
    argand.gnuradio.Resampler(${up}, ${down}, ${taps}, device=${device}, buffer=${buffer_size})
    % else:
    argand.gnuradio.Resampler.with_ratio(${ratio}, device=${device}, buffer=${buffer_size})
    % endif
  callbacks:
  - ${ 'set_taps(%s)' % taps if kind == 'rational' else 'set_ratio(%s)' % ratio }

documentation: |-
  Gives Up outputs for every Down samples, in place of Rational Resampler.

  Taps are real, and for Up times the input's rate. None designs a filter of 100 dB that is flat to
  90% of the lower Nyquist frequency.

  An adjustable ratio follows a drifting clock. It may fall 1% below its first value, or 1.

  Commands: taps, ratio.

file_format: 1
