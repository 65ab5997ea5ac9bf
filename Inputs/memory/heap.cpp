// Allocates through wrappers that get inlined. With no threshold on lifetimes, blocks that are never used are cold.
extern "C" void *malloc(unsigned long);

namespace store {
struct Block {
    char *bytes;
    explicit Block(int size) : bytes(new char[size])
    {
    }
};

__attribute__((noinline)) Block make(int size)
{
    return Block(size);
}
} // namespace store

static void use(volatile char *bytes, int size)
{
    for (int i = 0; i < 50 * size; i++)
        bytes[i % size] = 1;
}

__attribute__((noinline)) static char *nested(int depth)
{
    char *bytes = depth ? nested(depth - 1) : store::make(24).bytes;
    use(bytes, 24);
    return bytes;
}

char *volatile kept;

int main(int argc, char **)
{
    kept = store::make(4000).bytes;
    for (int i = 0; i < 10; i++)
        use(store::make(100).bytes, 100);
    kept = new char[700];
    kept = (char *)malloc(300);
    if (argc > 1)
        kept = nested(3);
}
