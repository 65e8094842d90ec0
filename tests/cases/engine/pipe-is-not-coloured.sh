# WHY: Colour appears only on a terminal, or under --color always.
echo 'nonsense' > a.ll
CLICOLOR_FORCE=1 "$LLVET" verify a.ll 2> plain.txt
"$LLVET" verify --color always a.ll 2> coloured.txt
! grep -q $'\e' plain.txt && grep -q $'\e' coloured.txt
