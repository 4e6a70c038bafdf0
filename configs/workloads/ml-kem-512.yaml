title: ML-KEM-512
kind: kem
source: pqclean
folder: crypto_kem/ml-kem-512
rare_cost: 5 %
facts:
  family: lattice
  problem: module LWE
  level: 1
  standing: standardised
  year: 2024
  note: FIPS 203, derived from Kyber.
  notions:
    problem_since: 2005
    np_hard: yes
    reduction: no
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11 and Fraunhofer AISEC's pqdb, for Kyber
