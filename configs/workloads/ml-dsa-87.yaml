title: ML-DSA-87
kind: sign
source: pqclean
folder: crypto_sign/ml-dsa-87
rare_cost: 10 %
facts:
  family: lattice
  problem: module LWE and SIS
  level: 5
  standing: standardised
  year: 2024
  note: FIPS 204, derived from Dilithium.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11 and PQShield's survey of round 3, for Dilithium
