// A captured variable keeps its name in expressions.
struct Order {
    long id, price;
};

template <typename Visit> __attribute__((noinline)) long call(const Visit &visit, int i)
{
    return visit(i);
}

int main(int argc, char **)
{
    const Order *orders = new Order[2]();
    const long price = call([orders](int i) { return orders[i].price; }, argc);
    delete[] orders;
    return static_cast<int>(price);
}
