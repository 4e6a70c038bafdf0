title: ECDSA P-256
kind: sign
source: openssl
adapter: ecdsa-p256
needs: linux
includes: include
libraries: crypto
# Of the public key and the signature of RFC 6979, A.2.5 (SHA-256, "sample").
known_answer: a4439b82fbc01bfce291ea7d1e030730a08b89703a434d4f1bcb1c3dcd1e6821
rare_cost: 5 %
facts:
  family: elliptic curve
  problem: discrete logarithm
  standing: classical
  note: FIPS 186. Shor's algorithm breaks it, given a large quantum computer.
