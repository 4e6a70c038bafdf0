title: Classic McEliece 348864
kind: kem
source: pqclean
folder: crypto_kem/mceliece348864
rare_cost: {encaps: 5 %, decaps: 5 %}
facts:
  family: code
  problem: decoding binary Goppa codes
  level: 1
  standing: not selected
  year: 2025
  note: Neither NIST's choice nor in ISO's standard of the scheme. Since October 2026 Germany's BSI
    advises against it for new uses.
  notions:
    problem_since: 1978
    np_hard: yes
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11, for decoding, and the submission of 2019
