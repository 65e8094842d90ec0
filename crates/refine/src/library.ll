; What C17 and POSIX let a caller take as given of common library functions, where `long` and `size_t` have 64 bits.
; A declaration that promises no more than this needs no proof.

; Streams may call back into the program and block, so little is known of the call as a whole.
attributes #0 = { nounwind nofree }
declare noundef i32 @putchar(i32 noundef) #0
declare noundef i32 @getchar() #0
declare noundef i32 @puts(ptr noundef nonnull dereferenceable(1) readonly captures(none)) #0
declare noundef i32 @fputs(ptr noundef readonly captures(none), ptr noundef captures(none)) #0
declare noundef i32 @fputc(i32 noundef, ptr noundef captures(none)) #0
declare noundef i32 @putc(i32 noundef, ptr noundef captures(none)) #0
declare noundef i32 @fgetc(ptr noundef captures(none)) #0
declare noundef i32 @getc(ptr noundef captures(none)) #0
declare noundef i32 @fflush(ptr noundef captures(none)) #0
declare noundef i32 @fclose(ptr noundef captures(none)) #0
declare noundef noalias ptr @fopen(ptr noundef readonly captures(none), ptr noundef readonly captures(none)) #0
declare noundef i64 @fread(ptr noundef writeonly captures(none), i64 noundef, i64 noundef, ptr noundef captures(none)) #0
declare noundef i64 @fwrite(ptr noundef readonly captures(none), i64 noundef, i64 noundef, ptr noundef captures(none)) #0
declare noundef i32 @printf(ptr noundef nonnull dereferenceable(1) readonly captures(none), ...) #0
declare noundef i32 @fprintf(ptr noundef captures(none), ptr noundef readonly captures(none), ...) #0
declare noundef i32 @sprintf(ptr noundef nonnull dereferenceable(1) noalias writeonly captures(none), ptr noundef nonnull dereferenceable(1) readonly captures(none), ...) #0
declare noundef i32 @snprintf(ptr noundef noalias writeonly captures(none), i64 noundef, ptr noundef readonly captures(none), ...) #0

declare void @abort() noreturn nounwind nofree
declare void @exit(i32) noreturn nofree

; The allocator's own state is memory that the module cannot reach.
attributes #1 = { willreturn mustprogress nounwind "alloc-family"="malloc" }
declare noundef noalias ptr @malloc(i64 noundef) #1 nofree memory(inaccessiblemem: readwrite) allockind("alloc,uninitialized") allocsize(0)
declare noundef noalias ptr @calloc(i64 noundef, i64 noundef) #1 nofree memory(inaccessiblemem: readwrite) allockind("alloc,zeroed") allocsize(0, 1)
declare noundef noalias ptr @realloc(ptr allocptr captures(none), i64 noundef) #1 memory(argmem: readwrite, inaccessiblemem: readwrite) allockind("realloc") allocsize(1)
declare void @free(ptr allocptr noundef captures(none)) #1 memory(argmem: readwrite, inaccessiblemem: readwrite) allockind("free")

; The rest do their work and return.
attributes #2 = { willreturn mustprogress nounwind nofree nosync nocallback }
declare i32 @atoi(ptr noundef nonnull dereferenceable(1) readonly captures(none)) #2 memory(read)
declare i64 @strlen(ptr noundef nonnull dereferenceable(1) readonly captures(none)) #2 memory(argmem: read)
declare i32 @strcmp(ptr noundef nonnull dereferenceable(1) readonly captures(none), ptr noundef nonnull dereferenceable(1) readonly captures(none)) #2 memory(argmem: read)
declare i32 @strncmp(ptr readonly captures(none), ptr readonly captures(none), i64) #2 memory(argmem: read)
declare i32 @memcmp(ptr readonly captures(none), ptr readonly captures(none), i64) #2 memory(argmem: read)
declare i32 @bcmp(ptr readonly captures(none), ptr readonly captures(none), i64) #2 memory(argmem: read)
declare ptr @strchr(ptr noundef nonnull dereferenceable(1) readonly, i32) #2 memory(argmem: read)
declare ptr @strrchr(ptr noundef nonnull dereferenceable(1) readonly, i32) #2 memory(argmem: read)
declare ptr @memchr(ptr readonly, i32, i64) #2 memory(argmem: read)
declare ptr @strstr(ptr noundef nonnull dereferenceable(1) readonly, ptr noundef nonnull dereferenceable(1) readonly captures(none)) #2 memory(argmem: read)
declare ptr @strcpy(ptr noundef nonnull dereferenceable(1) returned noalias writeonly, ptr noundef nonnull dereferenceable(1) noalias readonly captures(none)) #2 memory(argmem: readwrite)
declare ptr @strncpy(ptr returned noalias writeonly, ptr noalias readonly captures(none), i64) #2 memory(argmem: readwrite)
declare ptr @strcat(ptr noundef nonnull dereferenceable(1) returned noalias, ptr noundef nonnull dereferenceable(1) noalias readonly captures(none)) #2 memory(argmem: readwrite)
declare ptr @memcpy(ptr returned noalias writeonly, ptr noalias readonly captures(none), i64) #2 memory(argmem: readwrite)
declare ptr @memmove(ptr returned writeonly, ptr readonly captures(none), i64) #2 memory(argmem: readwrite)
declare ptr @memset(ptr returned writeonly, i32, i64) #2 memory(argmem: readwrite)
declare i32 @abs(i32) #2 memory(none)
declare i64 @labs(i64) #2 memory(none)
declare double @fabs(double) #2 memory(none)
declare double @floor(double) #2 memory(none)
declare double @ceil(double) #2 memory(none)
declare double @sqrt(double) #2 memory(errnomem: write)
declare double @exp(double) #2 memory(errnomem: write)
declare double @log(double) #2 memory(errnomem: write)
declare double @sin(double) #2 memory(errnomem: write)
declare double @cos(double) #2 memory(errnomem: write)
declare double @pow(double, double) #2 memory(errnomem: write)
