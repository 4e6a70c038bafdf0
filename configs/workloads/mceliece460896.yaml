title: Classic McEliece 460896
kind: kem
source: pqclean
folder: crypto_kem/mceliece460896
rare_cost: {encaps: 5 %, decaps: 5 %}
facts:
  family: code
  problem: decoding binary Goppa codes
  level: 3
  standing: standardised
  year: 2026
  note: By ISO (ISO/IEC 18033-2, amendment 2), and not by NIST. Since October 2026 Germany's BSI
    advises against it for new uses.
  notions:
    problem_since: 1978
    np_hard: yes
    rom_proof: yes
    qrom_proof: yes
    source: Barton et al. 2022, Table 11, for decoding, and the submission of 2019
