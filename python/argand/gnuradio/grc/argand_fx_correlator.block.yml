id: argand_fx_correlator
label: FX Correlator (Argand)
category: '[Argand]'
flags:
- python

parameters:
- id: inputs
  label: Inputs
  dtype: int
  default: '2'
- id: channels
  label: Channels
  dtype: int
  default: '256'
- id: average
  label: Average (segments)
  dtype: int
  default: '100'
- id: window
  label: Window
  dtype: raw
  default: '''hann'''
- id: taps
  label: Polyphase Taps
  dtype: raw
  default: None
- id: triangle
  label: Lower Triangle
  dtype: bool
  default: 'False'
  options:
  - 'True'
  - 'False'
  option_labels:
  - 'Yes'
  - 'No'
- id: delays
  label: Delays (samples)
  dtype: raw
  default: None
- id: delay_rates
  label: Delay Rates
  dtype: raw
  default: None
  hide: part
- id: gains
  label: Gains
  dtype: raw
  default: None
  hide: part
- id: carrier
  label: Carrier / Sample Rate
  dtype: real
  default: '0'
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
  dtype: complex
  multiplicity: ${ inputs }
- domain: message
  id: command
  optional: true

outputs:
- domain: stream
  dtype: complex
  vlen: ${ channels * inputs * (inputs + 1) // 2 if triangle else channels * inputs * inputs }

asserts:
- ${ inputs > 0 and channels > 0 and average > 0 }

templates:
  imports: import argand.gnuradio
  make: |-
    argand.gnuradio.FxCorrelator(
        ${channels},
        ${window},
        inputs=${inputs},
        average=${average},
        triangle=${triangle},
        taps=${taps},
        delays=${delays},
        delay_rates=${delay_rates},
        gains=${gains},
        carrier=${carrier},
        device=${device},
        threads=${threads},
        buffer=${buffer_size},
    )
  callbacks:
  - set_average(${average})
  - set_delays(${delays})
  - set_delay_rates(${delay_rates})
  - set_gains(${gains})
  - set_carrier(${carrier})

documentation: |-
  Gives the mean cross-powers of every Average segments, as (channel, input, input), or as each
  channel's lower triangle by rows.

  Delays, Delay Rates and Gains have a number for each input. A change to them takes effect when an
  integration starts.

  Commands: average, delays, delay_rates, gains, carrier.

file_format: 1
