; EXPECT: valid
; WHY: Target extension types carry type and integer parameters.
declare target("spirv.Image", float, 1, 0, 0, 0, 0, 0, 0) @image()
define target("spirv.Event") @f(target("aarch64.svcount") %count, target("made.up", i8, 3) %any) {
  %slot = alloca target("aarch64.svcount")
  store target("aarch64.svcount") %count, ptr %slot
  ret target("spirv.Event") zeroinitializer
}
