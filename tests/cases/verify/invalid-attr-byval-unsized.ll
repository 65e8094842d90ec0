; EXPECT: invalid attribute-type
; WHY: The type of a byval parameter has a size.
%Hidden = type opaque
declare void @g(ptr byval(%Hidden)) ; <- here
