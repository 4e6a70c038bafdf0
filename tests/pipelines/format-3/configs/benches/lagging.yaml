board: stm32f4discovery
clock: 24 MHz
supply: 3.3 V
meter: wt310
timeout: 30 s
simulation: {decoupling: 200 ms}
