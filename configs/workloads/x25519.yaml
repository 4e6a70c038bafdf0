title: X25519
kind: kem
source: openssl
adapter: x25519
needs: linux
includes: include
libraries: crypto
# Of the public keys and the shared secret of RFC 7748, section 6.1.
known_answer: f4f8fbe3c536ae89bc4c41bdcb44b4752a4e9a3547cb25a729153f1c896bb54c
rare_cost: 5 %
facts:
  family: elliptic curve
  problem: Diffie-Hellman
  standing: classical
  note: RFC 7748. Shor's algorithm breaks it, given a large quantum computer.
