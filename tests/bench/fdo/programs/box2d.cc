/* Box2D drops bodies, some of them chained together, into a bowl. */
#include <box2d/box2d.h>

#include "driver.h"

struct Style {
    unsigned columns, rows, circle_percent, chained_percent;
    float spacing;
};

static void add_bowl(b2World &world)
{
    const b2Vec2 corners[] = {{-30, 40}, {-22, 4}, {-8, 0}, {8, 0}, {22, 4}, {30, 40}};
    const b2BodyDef definition;
    b2Body *bowl = world.CreateBody(&definition);
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        b2EdgeShape edge;
        edge.SetTwoSided(corners[i - 1], corners[i]);
        bowl->CreateFixture(&edge, 0);
    }
}

static b2Body *add_body(b2World &world, const Style &style, b2Vec2 position)
{
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    definition.position = position;
    definition.linearVelocity.Set(float(random_below(9)) - 4, -float(random_below(12)));
    b2Body *body = world.CreateBody(&definition);
    const float size = 0.3F + float(random_below(30)) / 100;
    b2CircleShape circle;
    circle.m_radius = size;
    b2PolygonShape box;
    box.SetAsBox(size, 0.4F);
    body->CreateFixture(chance(style.circle_percent) ? static_cast<b2Shape *>(&circle) : &box, 1);
    return body;
}

static void run_round(enum shape shape)
{
    const Style style =
        shape == SHAPE_TIMED ? Style{8, 14, 55, 20, 1.3F} : Style{20, 5, 30, 8, 1.6F};
    b2World world(b2Vec2(0, -10));
    add_bowl(world);
    for (unsigned row = 0; row < style.rows; row++) {
        b2Body *previous = nullptr;
        for (unsigned column = 0; column < style.columns; column++) {
            const b2Vec2 place(float(column) - float(style.columns) / 2, float(row) + 3);
            b2Body *body = add_body(world, style, style.spacing * place);
            if (previous && chance(style.chained_percent)) {
                b2RevoluteJointDef joint;
                joint.Initialize(previous, body, previous->GetPosition());
                world.CreateJoint(&joint);
            }
            previous = body;
        }
    }
    for (int step = 0; step < 180; step++)
        world.Step(1.0F / 60, 8, 3);
    for (const b2Body *body = world.GetBodyList(); body; body = body->GetNext())
        checksum_add_bytes(&body->GetPosition(), sizeof(b2Vec2));
}

int main(int argc, char **argv)
{
    return drive(argc, argv, run_round, 9);
}
