int total(int teas, int mugs);
int discounted(int amount, int percent);
const char *checkout(void);
int stock_left(void);
void release_locks(void);
