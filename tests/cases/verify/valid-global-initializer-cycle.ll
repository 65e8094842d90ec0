; EXPECT: valid
; WHY: Initializers may refer to each other and to themselves; only aliases may not loop.
@self = global ptr @self
@ping = constant { ptr } { ptr @pong }
@pong = constant { ptr } { ptr @ping }
@first = alias i8, ptr @second
@second = internal alias i8, getelementptr (i8, ptr @ping, i64 1)
